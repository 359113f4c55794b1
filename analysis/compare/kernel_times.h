#pragma once

#include "analysis/compare/judgement.h"

/* Device time by kernel: its spread over repeated runs, and in two traces side by side. Errors are the
 * traces'. */

/* Fills in `spreads`. */
void kernel_times_measure_spread(struct outcome *outcome, struct trace *calls, const struct side *side);

/* Fills in `kernel_times`: one entry for each kernel of each program in either trace, the costliest first.
 * Kernels of one name are paired in the order of their programs. */
void kernel_times_compare(struct judgement *judgement, struct trace *a, struct trace *b);

/* Stands beside every comparison of times. */
#define TIMES_NOTE                                                                                        \
    "each time is from one run, and equal runs can differ by a factor of 2; `replay --repeat` shows the " \
    "spread"
