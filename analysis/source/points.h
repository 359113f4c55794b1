/* Finds the values that a function's body is to log, and wraps each. Macros have been expanded. */
#pragma once

#include "analysis/source/translation.h"

struct rewritten_function {
    CXCursor definition;
    bool is_reached; /* from the watched kernel */
};

struct points {
    const struct table *functions; /* struct rewritten_function: those that take the log */
    struct buffer *edits, *rows;
    uint64_t count, statements;
};

/* Without `logs`, it only hands the log on to the functions that are called. */
void points_find(struct points *points, const struct request_unit *unit, CXCursor body, bool logs);
