/* The inside of a judgement, for the files of this folder. */
#pragma once

#include "judge/diff.h"
#include "judge/tally.h"

/* Distinct texts in the order of their arrival, each with the calls that it is about. */
struct remark {
    char *text;
    uint64_t count, call, last_call;
};

struct remarks {
    struct buffer items; /* struct remark */
    uint64_t dropped;    /* past the most that a report lists */
};

/* One kernel's total time in each tested run. */
struct spread {
    char *kernel;
    uint64_t program, launches;
    double least_ns, median_ns, most_ns;
};

/* What a comparison replaces. */
struct findings {
    char *devices[SIDES];
    struct buffer tolerance;
    bool isolated, repeated;
    uint64_t compared, differing, inexact, unwritten_bytes;
    struct difference first; /* if `differing` */
    struct remarks reasons, differing_kernels, varying_kernels;
    struct remarks unread_kernels; /* whose output reached no compared result */
    struct buffer spreads;         /* struct spread */
    int wanted_fill[SIDES];
};

struct judgement {
    struct findings findings;
    struct remarks reasons, adaptations;
    struct difference failure; /* the gravest and earliest, if `failures` */
    struct remarks failures;

    char *stand_in_for; /* the recorded device, or NULL */
    bool is_diff;
    struct parting parting;
    struct buffer kernel_times; /* struct kernel_time */
};

/* These exit when out of memory. The memory is zeroed; the copy of NULL is NULL. */
void *judge_allocate(size_t size);
char *judge_copy(const char *text);

/* `call` is 0 for a remark about no call. */
void remarks_add(struct remarks *remarks, const char *text, uint64_t call);

bool remarks_has(const struct remarks *remarks, const char *text);
void remarks_free(struct remarks *remarks);

static inline size_t remarks_count(const struct remarks *remarks) {
    return BUFFER_COUNT(&remarks->items, struct remark);
}

/* Appends the remark as a sentence: "call 7 and 2 more: TEXT". */
void remark_print(struct buffer *out, const struct remark *remark);

void findings_clear(struct findings *findings);

/* Fill in `spreads` and `kernel_times`. Errors are the traces'. */
void times_measure_spread(struct findings *findings, const struct judge_request *request);
void times_compare(struct judgement *judgement, struct trace *a, struct trace *b);

/* Stands beside every comparison of times. */
#define TIMES_NOTE                                                                                        \
    "each time is from one run, and equal runs can differ by a factor of 2; `replay --repeat` shows the " \
    "spread"

void report_text(struct buffer *out, const struct judgement *judgement);
void report_json(struct buffer *out, const struct judgement *judgement);

/* Where the pixel at this offset of an image lies. Returns how many dimensions the image has; 0 for other
 * memory. */
int report_coordinates(const struct memory *memory, uint64_t offset, uint64_t coordinates[3]);

/* "float4" */
void report_type(struct buffer *out, struct element element);
