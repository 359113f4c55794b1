#include "replay/suite/one_trace.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/suspects.h"
#include "analysis/compare/tolerance_options.h"
#include "core/base/output.h"
#include "replay/rewrite.h"
#include "replay/run/unordered_pairs.h"
#include "replay/run_options.h"
#include "replay/suite/origins.h"
#include "replay/suite/slowdown.h"
#include "schema/lookup.h"
#include "viewer/reports/judgement_json.h"
#include "viewer/reports/judgement_text.h"

#include <inttypes.h>
#include <stdio.h>

enum { HANG_SECONDS = 30, RANK_OF_ERROR = VERDICT_CRASHED + 1 };

static bool check_request(const struct replay_request *request, struct trace *trace, struct error *error) {
    if (request->replay.isolate && !request->replay.against && !lookup_has_payloads(trace, DATA_SNAPSHOT))
        return error_set(
            error, "--isolate needs a reference for each launch: add --against, or record with --snapshots");
    return trace_ok(trace, error) && tolerance_check_targets(&request->replay.tolerance, trace, error);
}

static void describe(struct suite_entry *entry, const struct judgement *judgement) {
    struct suite_outcome *outcome = &entry->outcome;
    const struct difference *first = judgement_first_difference(judgement);
    const struct remarks *reasons =
        remarks_count(&judgement->reasons) ? &judgement->reasons : &judgement->outcome.reasons;
    enum verdict verdict = judgement_verdict(judgement);
    *outcome =
        (struct suite_outcome){judgement_exit_status(judgement), judgement->is_waived ? 0 : (int)verdict,
                               .waived = judgement_waived(judgement)};
    snprintf(outcome->verdict, sizeof outcome->verdict, "%s", verdict_name(verdict));
    if (first)
        snprintf(outcome->line, sizeof outcome->line, "%s at call %" PRIu64 "%s%s", cause_name(first->cause),
                 first->call, first->kernel ? ", kernel " : "", first->kernel ? first->kernel : "");
    else if (verdict == VERDICT_INCOMPLETE)
        snprintf(outcome->line, sizeof outcome->line, "%s",
                 BUFFER_ITEMS(&reasons->items, struct remark)->text);
    judgement_text(&entry->text, judgement);
    judgement_json(&entry->json, judgement);
}

void one_trace_refuse(struct suite_entry *entry, const char *why) {
    entry->outcome = (struct suite_outcome){EXIT_TROUBLE, RANK_OF_ERROR, .verdict = "error"};
    snprintf(entry->outcome.line, sizeof entry->outcome.line, "%.*s", (int)strcspn(why, "\n"), why);
    buffer_puts(&entry->text, why);
}

/* A device that lacks what a trace needs can be known to. */
static void take_refusal(const struct replay_request *request, const struct checked_replay *replay,
                         struct suite_entry *entry) {
    const struct pass *last = checked_replay_pass(replay, replay->tested.size ? TESTED : REFERENCE);
    bool is_of_device = last && last->report && last->report->ending == PASS_REFUSED;
    one_trace_refuse(entry, is_of_device ? last->report->message : "see the message on standard error");
    struct waivers waivers = {request->replay.tolerance.file, entry->path,
                              is_of_device ? last->report->device : NULL};
    const struct waiver *waiver = request->is_one_of_many && is_of_device && *waivers.device
                                      ? waivers_find(&waivers, NULL, "error")
                                      : NULL;
    struct remarks waived = {0};
    if (!waiver)
        return;
    waivers_count(&waived, waiver, 0);
    waivers_settle(&waivers, &waived, false);
    entry->outcome.status = EXIT_MATCH;
    entry->outcome.rank = 0;
    entry->outcome.waived = 1;
    remarks_free(&waived);
}

/* What a waived kernel gets wrong would show again in each launch that reads it, unless those get the
 * reference's inputs. */
static bool run(struct checked_replay_request *request, struct trace *trace, struct checked_replay *replay) {
    if (!checked_replay_run(request, trace, replay))
        return false;
    const struct outcome *outcome = &replay->judgement->outcome;
    bool can_isolate = !request->isolate && !request->settings.timings &&
                       (request->against || lookup_has_payloads(trace, DATA_SNAPSHOT));
    if (!can_isolate || !outcome->differing || !remarks_count(&outcome->waived))
        return true;
    checked_replay_free(replay);
    request->isolate = true;
    return checked_replay_run(request, trace, replay);
}

static void write_trace(const struct replay_request *request, struct trace *trace,
                        const struct checked_replay *replay, struct output *output, struct error *error) {
    const struct pass *pass = checked_replay_pass(replay, TESTED);
    if (request->is_one_of_many && (pass->report->ending != PASS_DONE || pass->report->last_call))
        error_set(error, "%s is not written, since the replay stopped early", request->output);
    else
        rewrite_trace(trace, &request->replay.settings, pass, request->anonymous, output->draft, error);
}

static void judge(struct replay_request *request, struct trace *trace, struct output *output,
                  struct suite_entry *entry) {
    struct checked_replay replay;
    struct error error = {0};
    if (run(&request->replay, trace, &replay)) {
        unordered_pairs_settle(&request->replay, trace, &replay);
        if (request->max_slowdown)
            slowdown_check(&replay, trace, request->max_slowdown);
        suspects_name(replay.judgement, trace);
        comparison_locate_kernels(replay.judgement, trace);
        origins_find(&request->replay, trace, replay.judgement);
        judgement_settle_waivers(replay.judgement);
        if (!request->is_one_of_many)
            waivers_list_unused(&replay.judgement->unused_waivers, false);
        if (request->output)
            write_trace(request, trace, &replay, output, &error);
        describe(entry, replay.judgement);
        if (!output_finish(output, &error))
            entry->outcome.status = message_fail("%s", error.text);
    } else {
        take_refusal(request, &replay, entry);
    }
    checked_replay_free(&replay);
}

void one_trace_replay(struct replay_request request, struct suite_entry *entry) {
    struct output output = {0};
    struct error error = {0};
    struct pass_settings *settings = &request.replay.settings;
    settings->trace = entry->path;
    settings->timings = request.output;
    struct trace *trace = tolerance_load_settings(&request.replay.tolerance, entry->path, &error)
                              ? run_options_open(settings, &error)
                              : NULL;
    if (trace && request.is_one_of_many)
        run_options_limit_waits(settings, trace, HANG_SECONDS);
    if (trace && check_request(&request, trace, &error) &&
        (!request.output ||
         output_begin(&output, request.output, OUTPUT_TRACE, request.force,
                      (const char *[]){request.is_one_of_many ? NULL : entry->path, NULL}, &error)))
        judge(&request, trace, &output, entry);
    else
        one_trace_refuse(entry, error.text), message_fail("%s", error.text);
    output_drop(&output);
    trace_close(trace);
}
