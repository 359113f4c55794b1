/* What the trace says of the recorded process. The writer has inherited its environment. */
#pragma once

#include "core/recording/options.h"
#include "schema/store.h"

/* Whether it has ended or called exec: either releases its lock on the ring. */
bool process_is_gone(void);

/* Appends the last part of its argv[0]. */
void process_name(int pid, struct buffer *out);

/* Appends what all processes of its run have in common: the folder that `cltape record` made, or else the
 * oldest ancestor that was started with cltape. */
void process_run(int pid, struct buffer *out);

/* Stores its command, host, rank, options and OpenCL-related environment. */
void process_describe(struct store *store, int pid, const struct options *options, int64_t started);
