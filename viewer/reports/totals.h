/* Adds up a trace's calls in one pass, for `summary`. */
#pragma once

#include "analysis/time_account.h"
#include "schema/trace.h"

/* The calls that have something in common: a kernel, a direction, a named region, an error. */
struct group {
    char *name, *detail;
    uint64_t first_call, calls;
    uint64_t program; /* kernels only */
    uint64_t launches, kernel_ns;
    uint64_t copies, bytes, wasted_bytes, copy_ns;
    uint64_t judged;         /* copies that have a verdict */
    uint64_t timed_bytes;    /* those that `copy_ns` measures */
    uint64_t host_ns;        /* inside the calls */
    uint64_t wall_ns;        /* the total and regions only */
    struct buffer durations; /* kernels only: uint64_t, of the launches that were timed */
};

/* A call that never returned, or a command that was not seen to complete. */
struct unfinished {
    uint64_t call, thread, queue;
    const char *function;
    char *detail; /* the whole call, or a command's kernel; may be NULL */
};

/* Only the earliest commands in flight are kept. */
#define TOTALS_MOST_IN_FLIGHT 1000

struct totals {
    struct group total;
    struct table kernels, directions, regions, errors; /* of struct group */
    struct table leaks;                                /* the same, by kind of object, counted in `calls` */
    struct buffer never_returned, in_flight;           /* struct unfinished */
    uint64_t in_flight_count;
    struct time_account account;
};

/* Errors are the trace's. */
void totals_trace(struct totals *totals, struct trace *trace);
void totals_free(struct totals *totals);

/* A table's groups, from malloc and ending with NULL: the longest in kernels first if `by_time`, else in
 * order of their first calls. Exits when out of memory. */
struct group **totals_sorted(const struct table *groups, bool by_time);

/* The nearest-rank percentile of a kernel's durations, or VALUE_NULL if it has none. */
struct value totals_percentile(const struct group *kernel, unsigned percent);
