/* Turns the tallies of results into findings. judge_compare() and diff_compare() feed it. */
#pragma once

#include "judge/findings.h"
#include "judge/flow.h"
#include "judge/result.h"

struct comparison {
    struct findings *findings;
    const struct judge_request *request;
    struct result result;
    bool fills;            /* some memory starts unwritten */
    bool unsettled[SIDES]; /* a run with another fill could explain something */
    bool depends[SIDES];
    struct flow *flow;
    struct remarks unsteady_kernels; /* seen to vary in any result */
    struct table dependent_launches; /* seen to depend on the fill in any result */
    bool excused;                    /* some result differs, with no kernel to blame for it */
};

/* Replaces the judgement's findings. The request must outlive the comparison. */
void comparison_start(struct comparison *comparison, struct judgement *judgement,
                      const struct judge_request *request);

/* Compares one output of the reference with `tested`, which has the tested side's call and index for it.
 * Outputs must come in the order of the reference's calls. */
void comparison_add(struct comparison *comparison, const struct data *reference, const struct data *tested);

/* Adds the reasons why a trace cannot be judged in full, each after `prefix`. */
void comparison_add_gaps(struct comparison *comparison, struct trace *trace, const char *prefix);

/* False, with `error` set, if a file has failed. */
bool comparison_finish(struct comparison *comparison, struct error *error);

/* From malloc; NULL if the call is no launch. */
char *comparison_kernel_name(struct trace *trace, uint64_t launch);
