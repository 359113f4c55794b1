#include "analysis/compare/suspects.h"

#include "analysis/compare/data_flow.h"
#include "analysis/lint/lint.h"
#include "core/base/message.h"

#include <stdlib.h>

static void spare_kernel(struct difference *difference) {
    free(difference->kernel);
    difference->kernel = NULL;
    difference->launch = 0;
    difference->argument = -1;
}

static void add_text(struct difference *difference, const char *format, const char *first,
                     const char *second) {
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", difference->text ? difference->text : "", difference->text ? "; " : "");
    buffer_printf(&text, format, first, second);
    free(difference->text);
    difference->text = text.data;
}

/* A kernel that the user has changed stays the first suspect. */
static void name_finding(struct difference *difference, const struct finding *finding, bool same_kernels) {
    bool is_error = finding->severity == SEVERITY_ERROR;
    difference->rule = finding_rule_name(finding->rule);
    difference->rule_call = finding->call;
    difference->rule_other_call = finding->other_call;
    add_text(difference,
             is_error ? "this depends on an error in the host program, %s: %s"
                      : "this may depend on the host program, %s: %s",
             difference->rule, buffer_text(&finding->message));
    if (same_kernels && (is_error || finding->rule == FINDING_UNORDERED_ACCESS))
        spare_kernel(difference);
}

static void weigh_unchecked_memory(struct difference *difference, struct trace *trace) {
    struct data_flow *flow = data_flow_start(trace, false);
    if (data_flow_doubts(flow, &difference->result) & DOUBT_UNCHECKED) {
        add_text(difference, "%s: %s",
                 "no kernel is shown to be at fault, since this comes from host memory that was checked only "
                 "in part",
                 "replay with --against DEVICE, or record with --watch-host-memory");
        spare_kernel(difference);
    }
    data_flow_end(flow);
}

void suspects_name(struct judgement *judgement, struct trace *trace) {
    struct outcome *outcome = &judgement->outcome;
    struct difference *first = &outcome->first, *failure = &judgement->failure;
    bool has_result =
             outcome->differing && first->cause != CAUSE_DEPENDS_ON_UNWRITTEN && !first->other_launch,
         has_status = failure->text && failure->cause == CAUSE_STATUS;
    if (has_result && judgement->parting.calls[REFERENCE] &&
        judgement->parting.calls[REFERENCE] <= first->call) {
        add_text(first, "%s%s", "no kernel is shown to be at fault, since the calls part before this; ",
                 "`diff --launches` compares the inputs");
        spare_kernel(first);
    }
    if (!has_result && !has_status && !outcome->excused.call)
        return;
    struct findings findings = {0};
    struct table involved = {0};
    const struct finding *finding;
    lint_trace(&findings, trace,
               &(struct lint_request){.involved = &involved,
                                      .is_replayed = !outcome->against_recording && !judgement->is_diff});
    if (has_status && (finding = table_get(&involved, failure->call)))
        name_finding(failure, finding, false);
    if (has_result && involved.count && (finding = data_flow_suspect(trace, &involved, &first->result)))
        name_finding(first, finding, outcome->same_kernels);
    else if (has_result && outcome->against_recording && outcome->same_kernels && first->cause == CAUSE_VALUE)
        weigh_unchecked_memory(first, trace);
    if (outcome->excused.call && involved.count &&
        (finding = data_flow_suspect(trace, &involved, &outcome->excused))) {
        struct difference reason = {0};
        name_finding(&reason, finding, false);
        remarks_add(&outcome->reasons, reason.text, outcome->excused.call);
        free(reason.text);
    }
    table_free(&involved, NULL);
    findings_free(&findings);
}
