#include "replay/explain/inquiry.h"

#include "analysis/compare/suspects.h"
#include "replay/explain/trial.h"
#include "replay/run/unordered_pairs.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

bool inquiry_conclude(struct inquiry *inquiry, const char *cause, enum blame blame, const char *fix,
                      const char *format, ...) {
    struct explanation *explanation = &inquiry->explanation;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&explanation->message, format, arguments);
    va_end(arguments);
    buffer_puts(&explanation->fix, fix);
    explanation->cause = cause;
    explanation->blame = blame;
    return true;
}

static void set_launch(struct inquiry *inquiry, uint64_t launch, bool is_exact) {
    inquiry->explanation.launch = launch;
    inquiry->is_launch_exact = launch && is_exact;
    inquiry->facts = launch ? lookup_kernel_facts(inquiry->trace, launch) : NULL;
}

static void take_difference(struct inquiry *inquiry, const struct checked_replay *replay) {
    const struct difference *first = inquiry->difference = judgement_first_difference(replay->judgement);
    if (first)
        set_launch(inquiry, first->launch,
                   first->in_snapshot || first->cause == CAUSE_CRASH || first->cause == CAUSE_HANG);
}

static bool replay_quietly(struct inquiry *inquiry, struct checked_replay_request request,
                           struct checked_replay *replay) {
    request.settings.quiet = true;
    if (!checked_replay_run(&request, inquiry->trace, replay))
        return false;
    suspects_name(replay->judgement, inquiry->trace);
    return true;
}

/* A recording has few results, and cannot be run again. The recorded device can take its place, if it is here
 * and still gives them. */
static void find_stand_in(struct inquiry *inquiry) {
    const struct pass_report *tested = checked_replay_pass(&inquiry->replay, TESTED)->report;
    struct checked_replay_request request = {pass_reference_settings(&inquiry->request.settings, ""),
                                             .tolerance = inquiry->request.tolerance};
    struct checked_replay replay = {0};
    bool is_other = !tested->same_device || changes_exist(&inquiry->request.settings.changes);
    bool agrees = is_other && !tested->stand_in_for[0] && replay_quietly(inquiry, request, &replay) &&
                  judgement_verdict(replay.judgement) == VERDICT_MATCH;
    checked_replay_free(&replay);
    request = inquiry->request;
    request.against = "";
    if (agrees && inquiry->failed_build) {
        inquiry->against = "";
    } else if (agrees && replay_quietly(inquiry, request, &inquiry->located) &&
               judgement_first_difference(inquiry->located.judgement)) {
        inquiry->against = "";
        take_difference(inquiry, &inquiry->located);
    } else {
        checked_replay_free(&inquiry->located);
        inquiry->located = (struct checked_replay){0};
    }
}

void inquiry_locate_by_cure(struct inquiry *inquiry) {
    if (inquiry->is_launch_exact || !changes_exist(&inquiry->cure) || inquiry->failed_build)
        return;
    struct checked_replay_request request = inquiry->request;
    struct checked_replay replay = {0};
    request.against = request.settings.devices.size ? *BUFFER_ITEMS(&request.settings.devices, char *) : "";
    request.reference_changes = inquiry->cure;
    request.skips_fills = true;
    request.tolerance.is_for_other_device = true;
    if (replay_quietly(inquiry, request, &replay) && judgement_first_launch(replay.judgement))
        set_launch(inquiry, judgement_first_launch(replay.judgement), true);
    checked_replay_free(&replay);
}

static bool cut_launch(struct inquiry *inquiry) {
    struct pass_settings reference = pass_reference_settings(&inquiry->request.settings, inquiry->against);
    reference.changes = inquiry->against ? reference.changes : inquiry->cure;
    if (!inquiry->lone.trace && inquiry->is_launch_exact && trial_time_left(inquiry) > 0)
        lone_launch_cut(&inquiry->lone, inquiry->trace, inquiry->explanation.launch,
                        inquiry->against ? &reference : &inquiry->request.settings, false,
                        &(struct error){0});
    buffer_free(&reference.devices);
    return inquiry->lone.trace;
}

static void isolate(struct inquiry *inquiry) {
    if (!inquiry->against || !cut_launch(inquiry))
        return;
    struct trial trial;
    inquiry->is_lone = true;
    trial_start(&trial, inquiry);
    trial_run(&trial, inquiry);
    if ((inquiry->is_lone = trial.outcome == EXPERIMENT_REMAINS)) {
        inquiry->baseline = trial.replay;
        trial.replay = (struct checked_replay){0};
    }
    trial_list(inquiry, "same_inputs", "run the launch by itself, with the same inputs on both sides",
               trial.outcome, trial.note);
    inquiry->is_inherited = trial_end(&trial, inquiry, NULL, NULL);
}

const struct watched_parting *inquiry_parting(struct inquiry *inquiry) {
    const struct pass_settings *tested = &inquiry->request.settings;
    struct watched *report = &inquiry->watch.report;
    bool has_sides = inquiry->is_lone || (!inquiry->against && changes_exist(&inquiry->cure));
    if (!inquiry->is_watched && has_sides && !inquiry_has_failure(inquiry) && cut_launch(inquiry) &&
        trial_time_left(inquiry) > 0) {
        struct pass_settings reference = pass_reference_settings(tested, inquiry->against), cured = *tested;
        cured.changes = inquiry->cure;
        trial_show_progress("watching a work-item");
        inquiry->is_watched = true;
        if (watch_run(&inquiry->watch, &inquiry->lone, tested, inquiry->against ? &reference : &cured, NULL,
                      &(struct error){0}) &&
            report->has_parted && !report->is_partial)
            inquiry->explanation.watched = report;
        buffer_free(&reference.devices);
    }
    return inquiry->explanation.watched ? &report->parting : NULL;
}

static void give_up(struct inquiry *inquiry) {
    const struct difference *first = inquiry->difference;
    bool is_changed = changes_exist(&inquiry->request.settings.changes);
    inquiry_conclude(
        inquiry, "unknown", BLAME_UNKNOWN,
        inquiry->against || inquiry->failed_build
            ? "Compare the two sides with `cltape watch --against`, and run it on a third device."
            : "Record with --snapshots, or explain it --against a device that gives the right result.",
        "No experiment removed the difference, and no finding reaches it%s%.*s%s.",
        first && !first->text ? "" : ": ", INT16_MAX,
        inquiry->failed_build  ? inquiry->failed_build->message
        : first && first->text ? first->text
                               : "",
        is_changed ? ". The command line changes the tested side, which may be all there is to it" : "");
}

static void find_cause(struct inquiry *inquiry) {
    static bool (*const STEPS[])(struct inquiry *) = {by_variation,   by_arithmetic, by_conversions,
                                                      by_work_groups, by_sub_groups, by_compiler};
    struct explanation *explanation = &inquiry->explanation;
    bool is_wrong = inquiry->difference || inquiry->failed_build;
    if (is_wrong && !inquiry->against)
        find_stand_in(inquiry);
    if (by_findings(inquiry) || !is_wrong)
        return;
    isolate(inquiry);
    for (size_t i = 0; i < COUNT_OF(STEPS) && !STEPS[i](inquiry); i++)
        continue;
    if (!explanation->cause)
        give_up(inquiry);
    else
        inquiry_locate_by_cure(inquiry);
    if (inquiry_parting(inquiry) && !explanation->line.number)
        explanation->line = watched_parting_line(explanation->watched);
}

/* A build that fails on one side is something to explain. Any other refusal is not. */
static bool replay(struct inquiry *inquiry) {
    struct explanation *explanation = &inquiry->explanation;
    struct checked_replay_request request = inquiry->request;
    request.settings.quiet = true;
    if (checked_replay_run(&request, inquiry->trace, &inquiry->replay)) {
        unordered_pairs_settle(&request, inquiry->trace, &inquiry->replay);
        suspects_name(inquiry->replay.judgement, inquiry->trace);
        judgement_settle_waivers(inquiry->replay.judgement);
        const struct remarks *waived[] = {&inquiry->replay.judgement->waived,
                                          &inquiry->replay.judgement->outcome.waived};
        for (size_t i = 0; i < COUNT_OF(waived); i++)
            BUFFER_EACH (const struct remark, remark, &waived[i]->items)
                for (uint64_t n = 0; n < remark->count; n++)
                    remarks_add(&explanation->traced.findings.waived, remark->text,
                                n ? remark->last_call : remark->call);
        explanation->judgement = inquiry->replay.judgement;
        explanation->verdict = judgement_verdict(explanation->judgement);
        take_difference(inquiry, &inquiry->replay);
        return true;
    }
    const struct pass *last =
        checked_replay_pass(&inquiry->replay, inquiry->replay.tested.size ? TESTED : REFERENCE);
    if (inquiry->replay.tested.size && last->report && last->report->failed_build) {
        inquiry->failed_build = last->report;
        explanation->verdict = VERDICT_DIFFER;
        set_launch(inquiry, lookup_first_launch_of_build(inquiry->trace, last->report->failed_build), true);
        return true;
    }
    trial_show_progress(NULL);
    if (last && last->report && last->report->ending == PASS_REFUSED)
        message_fail("%s", last->report->message);
    return false;
}

bool inquiry_run(struct inquiry *inquiry) {
    struct explanation *explanation = &inquiry->explanation;
    inquiry->against = inquiry->request.against;
    explanation->traced.path = inquiry->request.settings.trace;
    trial_show_progress("replaying");
    if (!replay(inquiry))
        return false;
    find_cause(inquiry);
    trial_show_progress(NULL);
    explanation->kernel =
        explanation->launch ? lookup_kernel_name(inquiry->trace, explanation->launch) : NULL;
    const struct remarks *reasons[] = {&inquiry->replay.judgement->reasons,
                                       &inquiry->replay.judgement->outcome.reasons};
    for (size_t i = 0; explanation->verdict == VERDICT_INCOMPLETE && i < COUNT_OF(reasons); i++)
        BUFFER_EACH (const struct remark, reason, &reasons[i]->items)
            remarks_add(&explanation->traced.findings.unchecked, reason->text, reason->call);
    if (!explanation->cause)
        buffer_puts(&explanation->message,
                    explanation->verdict == VERDICT_MATCH
                        ? "The results match, and the checks found no error."
                        : "Nothing is shown to be wrong, but not all results could be compared.");
    return true;
}

void inquiry_free(struct inquiry *inquiry) {
    watch_free(&inquiry->watch);
    checked_replay_free(&inquiry->baseline);
    checked_replay_free(&inquiry->located);
    checked_replay_free(&inquiry->replay);
    lone_launch_free(&inquiry->lone);
    sanitizer_free(&inquiry->sanitizer);
    changes_free(&inquiry->cure);
    explanation_free(&inquiry->explanation);
}
