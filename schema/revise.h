/* Changes a copy of a trace into the trace of a replay. Errors are the store's, and those of what is read. */
#pragma once

#include "schema/store.h"
#include "schema/walk.h"

/* Puts the devices, times and results of a replay's scratch file in place of the trace's own. */
void revise_run(struct store *store, struct trace *results);

void revise_status(struct store *store, uint64_t call, cl_int status);

/* These change the walk's call, and so all the calls that have the same arguments. */
void revise_argument(struct store *store, const struct walk *walk, enum api_role role, struct value value);
void revise_build_options(struct store *store, const struct walk *walk, const char *options);

/* Removes the program binaries whose sources the trace has. */
void revise_drop_rebuilt_binaries(struct store *store);

/* Stores each chunk again, at the store's level. `from` is the trace that this is a copy of. The uploads of
 * the calls in `blanked`, a list of uint64_t, get zeros in place of their bytes. */
void revise_repack_chunks(struct store *store, struct trace *from, const struct buffer *blanked);

/* Removes the sources, binaries, included files and logs of the programs that launch nothing. */
void revise_drop_unused_programs(struct store *store, struct trace *from);
