/* Gathers from a trace what `cltape-source` needs to parse one build (enum request_row). Errors are the
 * database's. */
#pragma once

#include "schema/sources.h"

/* Changes a set, and gives the options to build it with. */
struct source_change {
    void (*apply)(const void *context, struct sources *sources, struct buffer *options);
    const void *context;
};

/* The rows of the devices that have a queue. */
void parser_request_devices(struct buffer *out, struct database *database);

/* The rows of the units that make up a build. False if the trace has no source for any. `change` may be NULL.
 */
bool parser_request_units(struct buffer *out, struct database *database, uint64_t build,
                          const struct source_change *change);
