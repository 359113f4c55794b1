#include "replay/explain/trial.h"

#include "core/device/timing.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

void trial_show_progress(const char *text) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s", text ? text : "");
}

double trial_time_left(const struct inquiry *inquiry) {
    return inquiry->deadline - 1e-9 * (double)timing_now();
}

void trial_start(struct trial *trial, const struct inquiry *inquiry) {
    const struct pass_settings *settings = &inquiry->request.settings;
    *trial = (struct trial){.outcome = EXPERIMENT_NOT_RUN};
    trial->changes[TESTED] = inquiry->is_lone ? lone_launch_settings(&inquiry->lone, settings).changes
                                              : changes_copy(&settings->changes);
}

void trial_add_option(struct trial *trial, const char *option) {
    for (int side = 0; side < SIDES; side++)
        buffer_append(&trial->changes[side].build_options, &option, sizeof option);
}

void trial_add_prelude(struct trial *trial, const char *lines) {
    trial->changes[REFERENCE].prelude = trial->changes[TESTED].prelude = lines;
}

const struct pass *trial_baseline(const struct inquiry *inquiry, int side) {
    return checked_replay_pass(inquiry->is_lone             ? &inquiry->baseline
                               : inquiry->located.judgement ? &inquiry->located
                                                            : &inquiry->replay,
                               side);
}

bool trial_run(struct trial *trial, struct inquiry *inquiry) {
    struct checked_replay_request request = inquiry->request;
    struct trace *trace = inquiry->is_lone ? inquiry->lone.trace : inquiry->trace;
    struct buffer device = {0};
    if (trial_time_left(inquiry) <= 0) {
        trial->note = "no time was left";
        return false;
    }
    buffer_append(&device, &trial->devices[TESTED], sizeof(char *));
    request.settings.trace = trace->database.path;
    request.settings.changes = trial->changes[TESTED];
    request.settings.devices = trial->devices[TESTED] ? device : request.settings.devices;
    request.settings.quiet = true;
    request.settings.timeout = MIN(request.settings.timeout, MAX(trial_time_left(inquiry), 1));
    request.reference_changes = trial->changes[REFERENCE];
    request.against = trial->devices[REFERENCE] ? trial->devices[REFERENCE] : inquiry->against;
    request.skips_fills = request.against;
    bool ran = checked_replay_run(&request, trace, &trial->replay);
    buffer_free(&device);

    const struct judgement *judgement = trial->replay.judgement;
    const struct pass *tested = checked_replay_pass(&trial->replay, TESTED);
    const struct pass_report *report = tested ? tested->report : NULL;
    bool fails_alike = inquiry->failed_build && report && report->failed_build;
    if (ran && judgement_first_difference(judgement))
        trial->outcome = judgement_verdict(judgement) == VERDICT_DIFFER || inquiry_has_failure(inquiry)
                             ? EXPERIMENT_REMAINS
                             : EXPERIMENT_NOT_RUN;
    else if (ran && judgement->outcome.compared && report && !report->last_call)
        trial->outcome = EXPERIMENT_REMOVES;
    else if (fails_alike)
        trial->outcome = EXPERIMENT_REMAINS;
    trial->note = trial->outcome == EXPERIMENT_NOT_RUN ? "a device cannot run it" : NULL;
    for (int side = 0; ran && side < SIDES; side++) {
        const struct pass *before = trial_baseline(inquiry, side),
                          *now = checked_replay_pass(&trial->replay, side);
        trial->has_changed[side] =
            before && now && (before->report->ending != PASS_DONE || !pass_same_results(before, now));
    }
    return trial->outcome == EXPERIMENT_REMOVES;
}

void trial_list(struct inquiry *inquiry, const char *name, const char *change,
                enum experiment_outcome outcome, const char *note) {
    buffer_append(&inquiry->explanation.experiments,
                  &(struct experiment){name, message_copy(change), outcome, note}, sizeof(struct experiment));
    trial_show_progress(name);
}

bool trial_end(struct trial *trial, struct inquiry *inquiry, const char *name, const char *change) {
    bool removes = trial->outcome == EXPERIMENT_REMOVES,
         is_void = !trial->has_changed[REFERENCE] && !trial->has_changed[TESTED];
    if (name)
        trial_list(inquiry, name, change, trial->outcome,
                   trial->outcome == EXPERIMENT_REMAINS && is_void && !trial->devices[TESTED] &&
                           !inquiry_has_failure(inquiry)
                       ? "it changed neither result"
                       : trial->note);
    if (removes && name && !trial->devices[TESTED]) {
        changes_free(&inquiry->cure);
        inquiry->cure = changes_copy(&trial->changes[TESTED]);
    }
    checked_replay_free(&trial->replay);
    changes_free(&trial->changes[REFERENCE]);
    changes_free(&trial->changes[TESTED]);
    return removes;
}
