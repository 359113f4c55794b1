/* Compares two traces: replays of one trace, a recording and its replay, or two recordings of one program.
 * Read the findings with judge.h, difference.h and the functions below. Texts come from the traces as they
 * are, so escape them. */
#pragma once

#include "judge/difference.h"

/* Aligns the calls of `b` with those of the reference `a`, then compares results, status codes and times
 * into a new judgement. False, with `error` set, if a file is damaged or a --type names nothing in `a`. */
bool diff_compare(struct judgement *judgement, struct trace *a, struct trace *b,
                  const struct tolerance *tolerance, struct error *error);

/* The first commands that do not correspond. Index 0 is A and index 1 is B. */
struct parting {
    uint64_t calls[2]; /* 0 where that side has no further command */
    char *texts[2];    /* the call as `dump` prints it; NULL likewise */
};

/* NULL if every command has its counterpart. */
const struct parting *diff_parting(const struct judgement *judgement);

struct kernel_time {
    char *kernel;
    uint64_t programs[2], launches[2]; /* 0 where that trace lacks it */
    double total_ns[2];                /* 0 where the trace has no device timings */
};

/* One entry for each kernel of each program in either trace, the costliest first. Kernels of one name are
 * paired in the order of their programs. */
const struct kernel_time *diff_kernel_times(const struct judgement *judgement, size_t *count);
