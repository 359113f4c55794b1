/* replay -o: writes the trace again with a pass's devices, results, statuses and timings in place of its own.
 */
#pragma once

#include "replay/pass.h"

/* `path` is an empty file. */
bool rewrite_trace(struct trace *trace, const struct pass *pass, const char *path, struct error *error);
