#pragma once

#include "analysis/compare/difference.h"
#include "analysis/compare/request.h"
#include "analysis/remarks.h"
#include "analysis/waivers.h"

/* All that a replay or a diff found, and the verdict that follows from it. Texts come from the traces as they
 * are, so escape them. */

/* In rising precedence. */
enum verdict { VERDICT_MATCH, VERDICT_INCOMPLETE, VERDICT_DIFFER, VERDICT_HUNG, VERDICT_CRASHED };

/* The first commands that do not correspond. Index 0 is A and index 1 is B. */
struct parting {
    uint64_t calls[2]; /* 0 where that side has no further command */
    char *texts[2];    /* the call as `dump` prints it; NULL likewise */
};

struct kernel_time {
    char *kernel;
    uint64_t programs[2], launches[2]; /* 0 where that trace lacks it */
    double total_ns[2];                /* 0 where the trace has no device timings */
};

/* One kernel's total time in each tested run. */
struct spread {
    char *kernel;
    uint64_t program, launches;
    double least_ns, median_ns, most_ns;
};

/* One of all the results that differ. */
struct listed_difference {
    struct data result;
    uint64_t launch, memory, count;
    char *kernel; /* or NULL */
    enum cause cause;
    bool is_inherited; /* from a wrong input */
};

/* What a comparison replaces. */
struct outcome {
    char *devices[SIDES];
    struct buffer tolerance;
    bool isolated, repeated, lists_all;
    struct buffer listed; /* struct listed_difference */
    struct remarks waived;
    uint64_t compared, differing, inexact, unwritten_bytes;
    struct difference first; /* if `differing` */
    struct remarks reasons, differing_kernels, varying_kernels;
    struct remarks unread_kernels; /* whose output reached no compared result */
    struct buffer spreads;         /* struct spread */
    struct data
        excused; /* the first result that differs with no kernel to blame for it, if its call is not 0 */
    bool same_kernels; /* these two are as in struct compare_request */
    bool against_recording;
    int wanted_fill[SIDES];
};

struct judgement {
    struct outcome outcome;
    struct remarks reasons, adaptations;
    struct difference failure; /* the gravest and earliest, if `failures` */
    struct remarks failures;

    char *stand_in_for; /* the recorded device, or NULL */
    struct waivers waivers;
    struct remarks waived, unused_waivers;
    bool is_waived;      /* a waiver covers the crash, the hang or the lack of a verdict */
    uint64_t checkpoint; /* at which the trace starts, or 0 */
    uint64_t unbuilt;    /* programs that launch nothing */

    bool is_diff;
    struct parting parting;
    struct remarks unpaired[SIDES]; /* the commands that only that side has, by what they are */
    struct buffer kernel_times;     /* struct kernel_time */
};

/* Exits when out of memory. */
struct judgement *judgement_new(void);
void judgement_free(struct judgement *judgement);

/* After a comparison: the fill byte of one more run on that side which would explain a difference, or -1.
 * Asks for FILL_SECOND, perhaps FILL_NAN, then FILL_FIRST again while that could show a result to vary. */
int judgement_wanted_fill(const struct judgement *judgement, bool for_reference);

/* What only the runner knows. Texts are copied, and repeats are dropped. */
void judgement_add_reason(struct judgement *judgement, const char *why_incomplete);
void judgement_add_adaptation(struct judgement *judgement, const char *text);

/* Another device ran in place of the recorded one, which nobody asked for. */
void judgement_set_stand_in(struct judgement *judgement, const char *recorded);
/* A differing status code, an invalid access, a crash or a hang, seen at `call`. `launch` is 0 and `kernel`
 * NULL where no launch is to blame. */
void judgement_add_failure(struct judgement *judgement, enum cause cause, uint64_t call, uint64_t launch,
                           const char *kernel, const char *text);

enum verdict judgement_verdict(const struct judgement *judgement);
int judgement_exit_status(const struct judgement *judgement);

/* Once all is added. */
void judgement_settle_waivers(struct judgement *judgement);
uint64_t judgement_waived(const struct judgement *judgement);

/* The launch of the first difference, or 0. */
uint64_t judgement_first_launch(const struct judgement *judgement);

/* The difference that the verdict rests on, or NULL for a match or an incomplete comparison. It lives until
 * the judgement changes. */
const struct difference *judgement_first_difference(const struct judgement *judgement);

/* As in the JSON report: "not_written", "differ". */
const char *cause_name(enum cause cause);
const char *verdict_name(enum verdict verdict);

/* NULL if every command has its counterpart. */
static inline const struct parting *judgement_parting(const struct judgement *judgement) {
    const struct parting *parting = &judgement->parting;
    return parting->texts[REFERENCE] || parting->texts[TESTED] ? parting : NULL;
}

/* Empties the outcome for another comparison. */
void outcome_clear(struct outcome *outcome);
