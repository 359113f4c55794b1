/* Compares what the kernels of two passes printed, launch by launch. Work-items may print in any order. */
#pragma once

#include "replay/run/pass.h"

/* The first launch after `after` whose lines differ, or 0. `text` then says how. Unless `is_exact`, numbers
 * may differ by rounding. */
uint64_t printed_lines_compare(const struct pass *reference, const struct pass *tested, bool is_exact,
                               uint64_t after, struct buffer *text);
