/* Reads the rows of t_call in the order of their ids, many at a time. */
#pragma once

#include "schema/trace.h"

struct call_row {
    uint64_t id, argset, overlap;
    int64_t start, duration;
    uint32_t thread;
    int32_t status;
    bool returned, is_implied;
};

/* Starts at call `first`. NULL on an error, which is the trace's. With `ahead`, a long and finished trace is
 * read on a thread of its own. */
struct call_rows *call_rows_open(struct trace *trace, uint64_t first, bool ahead);

/* Valid until the next. NULL at the end, and on an error. */
const struct call_row *call_rows_next(struct call_rows *rows);

void call_rows_close(struct call_rows *rows);
