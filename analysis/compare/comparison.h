/* Turns the tallies of results into an outcome. A replay uses comparison_run(), and diff_compare() the steps
 * of it. */
#pragma once

#include "analysis/compare/data_flow.h"
#include "analysis/compare/judgement.h"
#include "analysis/compare/result.h"

struct comparison {
    struct outcome *outcome;
    const struct compare_request *request;
    struct result result;
    bool fills;            /* some memory starts unwritten */
    bool unsettled[SIDES]; /* a run with another fill could explain something */
    bool depends[SIDES];
    struct data_flow *flow;
    struct remarks unsteady_kernels; /* seen to vary in any result */
    bool compares_inputs;            /* of launches, so that their results need not reach a read */
    bool widened;                    /* some result was compared under the tolerance for rough functions */
};

/* Replaces the judgement's outcome. The request must outlive the comparison. */
void comparison_start(struct comparison *comparison, struct judgement *judgement,
                      const struct compare_request *request);

/* Compares one output of the reference with `tested`, which has the tested side's call and index for it.
 * Outputs must come in the order of the reference's calls. */
void comparison_add(struct comparison *comparison, const struct data *reference, const struct data *tested);

/* Adds the reasons why a trace cannot be judged in full, each after `prefix`. */
void comparison_add_gaps(struct comparison *comparison, struct trace *trace, const char *prefix);

/* False, with `error` set, if a file has failed. */
bool comparison_finish(struct comparison *comparison, struct error *error);

/* Compares every output payload of the reference's first run with the tested one's, replacing the outcome of
 * any earlier comparison but not what was added with the functions below. False, with `error` set, if a file
 * is damaged. */
bool comparison_run(struct judgement *judgement, const struct compare_request *request, struct error *error);

/* Gives each difference the place of its kernel. */
void comparison_locate_kernels(struct judgement *judgement, struct trace *trace);

/* The first differing result changes with the fill of this object. */
void comparison_name_unwritten(struct judgement *judgement, struct trace *trace, uint64_t memory);
