/* Compares the results of two runs of the same calls, with no device, and says what it found. It serves
 * `replay` and `diff`. */
#pragma once

#include "core/element.h"
#include "schema/trace.h"

#include <stdio.h>

/* In rising precedence. */
enum outcome { OUTCOME_MATCH, OUTCOME_INCOMPLETE, OUTCOME_DIFFER, OUTCOME_HUNG, OUTCOME_CRASHED };

enum cause {
    CAUSE_VALUE,
    CAUSE_STATUS,
    CAUSE_NOT_WRITTEN, /* the reference wrote these bytes, and the tested run did not */
    CAUSE_DEPENDS_ON_UNWRITTEN,
    CAUSE_VARIES, /* between runs with the same fill */
    CAUSE_INVALID_ACCESS,
    CAUSE_UNDEFINED, /* a simulator saw a kernel do something else that OpenCL forbids */
    CAUSE_PROBE,     /* the status of a call that failed in the reference, and that changes no result */
    CAUSE_CRASH,
    CAUSE_HANG
};

/* What the user asked for. A zeroed struct asks for the default. */
struct tolerance {
    bool exact, has_ulp, has_rtol, has_atol;
    uint64_t ulp;
    double rtol, atol;
    struct buffer types; /* struct type_override */
};

/* --type MEMORY=TYPE or --type KERNEL.ARGUMENT=TYPE: how to read a struct or an unknown type. */
struct type_override {
    const char *target;
    struct element element;
};

/* The runs on one side. Each is a trace, or a replay's scratch file that has only t_session, t_data, t_chunk
 * (with a fallback) and t_timing. The session key `fill` is the byte that new memory was filled with, if any.
 * The first run is the one judged; the others only explain it. */
struct side {
    struct trace **runs;
    size_t count;
    const char *device; /* for the report */
};

struct judge_request {
    struct trace *calls; /* the trace whose calls both sides ran; usually also the reference's first run */
    struct side reference, tested;
    struct tolerance tolerance;
    bool same_device;       /* and driver: the default tolerance is then exact */
    bool same_kernels;      /* no source, build option or work size was changed */
    bool against_recording; /* the reference is the program's own run, not a replay */
    bool guessed_pointers;  /* the replay had to decide which words are addresses */
    bool isolated;          /* each launch had the reference's inputs: report every kernel that differs */
    bool repeated; /* --repeat: report the kernels that vary between the tested runs, and their timing spread
                    */
    uint64_t last_call; /* if not 0, the tested run stopped here: later results are not missed */
};

struct judgement;

/* Exits when out of memory. */
struct judgement *judgement_new(void);
void judgement_free(struct judgement *judgement);

/* Compares every output payload of the reference's first run with the tested one's, replacing the findings of
 * any earlier comparison but not what was added with the functions below. False, with `error` set, if a file
 * is damaged. */
bool judge_compare(struct judgement *judgement, const struct judge_request *request, struct error *error);

/* After a comparison: the fill byte of one more run on that side which would explain a difference, or -1.
 * Asks for FILL_SECOND, perhaps FILL_NAN, then FILL_FIRST again while that could show a result to vary. */
int judge_wanted_fill(const struct judgement *judgement, bool for_reference);

/* What only the runner knows. Texts are copied, and repeats are dropped. */
void judgement_add_reason(struct judgement *judgement, const char *why_incomplete);
void judgement_add_adaptation(struct judgement *judgement, const char *text);

/* Another device ran in place of the recorded one, which nobody asked for. */
void judgement_set_stand_in(struct judgement *judgement, const char *recorded);
/* The first differing result changes with the fill of this object. */
void judgement_set_unwritten(struct judgement *judgement, struct trace *trace, uint64_t memory);
/* A differing status code, an invalid access, a crash or a hang, seen at `call`. `launch` is 0 and `kernel`
 * NULL where no launch is to blame. */
void judgement_add_failure(struct judgement *judgement, enum cause cause, uint64_t call, uint64_t launch,
                           const char *kernel, const char *text);

enum outcome judgement_outcome(const struct judgement *judgement);
int judgement_exit_status(const struct judgement *judgement);

/* The launch of the first difference, or 0. */
uint64_t judgement_first_launch(const struct judgement *judgement);

/* The report for people, or the JSON object of docs/comparing.md. */
void judgement_print(const struct judgement *judgement, FILE *out, bool json);
