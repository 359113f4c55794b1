/* What cltape concludes from a trace's facts: the verdict on each copy, and how each launch finds and uses
 * its arguments. They are stored for plain SQL, with the version of the analysis that drew them. A reader of
 * another version draws them again, so that a fix reaches old traces. */
#pragma once

#include "core/model/copies.h"
#include "schema/interner.h"
#include "schema/trace.h"

/* Raise it with any change to what is concluded. It is stored under the session key `analysis_version`. */
#define CONCLUSIONS_VERSION 1

/* trace_open(), with this version's conclusions. They lie in temporary tables: the file never changes. */
struct trace *conclusions_open(const char *path, struct error *error);

/* Stores conclusions. A zeroed struct with the first two members set is ready. */
struct conclusions {
    struct database *database;
    struct interner *interner;
    struct buffer value, state;
    uint64_t bindings, bounds;
    struct table kernels; /* those that are stored, by build and name */
};

void conclusions_store_copy(struct conclusions *conclusions, const struct copy *copy);

/* Before a launch is applied to the model: stores the kernel's arguments with the state of the memory among
 * them, unless they are there. Returns the id of that binding. */
uint64_t conclusions_store_launch(struct conclusions *conclusions, struct contents *model,
                                  const struct kernel *kernel);

void conclusions_free(struct conclusions *conclusions);
