#include "replay/run/unordered_pairs.h"

#include "analysis/compare/comparison.h"
#include "analysis/lint/lint.h"
#include "core/base/scratch.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_PAIRS = 16, PATIENCE_SECONDS = 5 };

enum pair_outcome { HARMLESS, CHANGES_RESULT, SHARES_BYTES, NOT_RUN };

/* Between the two runs only the order differs. Rounding still may, where atomics add floats. */
static bool results_differ(const struct checked_replay_request *request, struct trace *trace,
                           const struct pass *usual, const struct pass *reversed) {
    struct judgement *judgement = judgement_new();
    struct trace *runs[] = {usual->results, reversed->results};
    struct compare_request comparison = {
        trace, {&runs[0], 1, ""}, {&runs[1], 1, ""}, request->tolerance, .same_kernels = true};
    bool differ = comparison_run(judgement, &comparison, &(struct error){0}) && judgement->outcome.differing;
    judgement_free(judgement);
    return differ;
}

static bool uses_atomics(struct trace *trace, uint64_t launch) {
    const struct kernel_facts *facts = lookup_kernel_facts(trace, launch);
    return facts && (facts->uses & USES_ATOMICS);
}

static enum pair_outcome try_pair(const struct checked_replay_request *request, struct trace *trace,
                                  const struct pass *usual, const struct finding *finding) {
    struct pass_settings settings = request->settings;
    struct error error = {0};
    struct pass pass = {0};
    bool may_share = uses_atomics(trace, finding->call) && uses_atomics(trace, finding->other_call);
    settings.reversed =
        (struct reversed_pair){finding->other_call, finding->call, may_share ? 0 : finding->memory};
    settings.fill = FILL_FIRST;
    settings.quiet = true;
    settings.snapshots = settings.timings = false;
    settings.timeout = PATIENCE_SECONDS + 3 * usual->seconds;
    bool ran = finding->other_call < finding->call && (settings.folder = scratch_folder(&error)) &&
               pass_run(&settings, trace, &pass, &error) && pass.report->ending == PASS_DONE &&
               pass.report->has_reversed;
    enum pair_outcome result = !ran                                           ? NOT_RUN
                               : results_differ(request, trace, usual, &pass) ? CHANGES_RESULT
                               : pass.report->shared_bytes                    ? SHARES_BYTES
                                                                              : HARMLESS;
    pass_free(&pass);
    return result;
}

static void name_call(struct buffer *out, struct trace *trace, uint64_t call) {
    char *kernel = lookup_kernel_name(trace, call);
    buffer_printf(out, kernel ? "launch %" PRIu64 " of %s" : "call %" PRIu64, call, kernel);
    free(kernel);
}

static void tell(struct judgement *judgement, struct trace *trace, const struct finding *finding,
                 enum pair_outcome result) {
    struct buffer text = {0};
    name_call(&text, trace, finding->other_call);
    buffer_puts(&text, " and ");
    name_call(&text, trace, finding->call);
    buffer_printf(&text, " are unordered, and %s",
                  result == CHANGES_RESULT ? "the results change when they run the other way round"
                  : result == SHARES_BYTES ? "both change the same bytes"
                                           : "could not be run the other way round; `cltape lint` says more");
    if (result == NOT_RUN) {
        judgement_add_reason(judgement, buffer_text(&text));
    } else {
        judgement_add_failure(judgement, CAUSE_UNORDERED, finding->call, 0, NULL, buffer_text(&text));
        judgement->failure.rule = finding_rule_name(finding->rule);
        judgement->failure.rule_call = finding->call;
        judgement->failure.rule_other_call = finding->other_call;
    }
    buffer_free(&text);
}

void unordered_pairs_settle(const struct checked_replay_request *request, struct trace *trace,
                            struct checked_replay *replay) {
    struct findings findings = {0};
    size_t tried = 0;
    if (!replay->takes_turns || judgement_verdict(replay->judgement) != VERDICT_MATCH ||
        lookup_is_serial(trace))
        return;
    lint_trace(&findings, trace, &(struct lint_request){0});
    EACH_FINDING (item, &findings) {
        if ((*item)->rule != FINDING_UNORDERED_ACCESS || (*item)->rests_on_poll ||
            replay->judgement->failure.text)
            continue;
        enum pair_outcome result =
            tried++ < MOST_PAIRS ? try_pair(request, trace, BUFFER_ITEMS(&replay->tested, struct pass), *item)
                                 : NOT_RUN;
        if (result != HARMLESS)
            tell(replay->judgement, trace, *item, result);
    }
    findings_free(&findings);
}
