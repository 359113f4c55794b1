/* replay -o: writes the trace again with a pass's devices, kernels, results, statuses and times in place of
 * its own.
 */
#pragma once

#include "replay/run/pass.h"

/* `pass` was made with `settings`. `path` is an empty file. */
bool rewrite_trace(struct trace *trace, const struct pass_settings *settings, const struct pass *pass,
                   bool anonymous, const char *path, struct error *error);
