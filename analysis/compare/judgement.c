#include "analysis/compare/judgement.h"
#include "core/base/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    enum exit_status status;
} VERDICTS[] = {[VERDICT_MATCH] = {"match", EXIT_MATCH},
                [VERDICT_INCOMPLETE] = {"incomplete", EXIT_INCOMPLETE},
                [VERDICT_DIFFER] = {"differ", EXIT_DIFFER},
                [VERDICT_HUNG] = {"hung", EXIT_DIFFER},
                [VERDICT_CRASHED] = {"crashed", EXIT_DIFFER}};

static const struct {
    const char *name;
    enum verdict verdict;
} CAUSES[] = {[CAUSE_VALUE] = {"value", VERDICT_DIFFER},
              [CAUSE_STATUS] = {"status", VERDICT_DIFFER},
              [CAUSE_NOT_WRITTEN] = {"not_written", VERDICT_DIFFER},
              [CAUSE_DEPENDS_ON_UNWRITTEN] = {"depends_on_unwritten", VERDICT_DIFFER},
              [CAUSE_VARIES] = {"varies", VERDICT_DIFFER},
              [CAUSE_INVALID_ACCESS] = {"invalid_access", VERDICT_DIFFER},
              [CAUSE_UNDEFINED] = {"undefined_behaviour", VERDICT_DIFFER},
              [CAUSE_PROBE] = {"status", VERDICT_DIFFER},
              [CAUSE_UNORDERED] = {"unordered", VERDICT_DIFFER},
              [CAUSE_INPUT] = {"input", VERDICT_DIFFER},
              [CAUSE_PRINTED] = {"printf", VERDICT_DIFFER},
              [CAUSE_SLOWER] = {"slower", VERDICT_DIFFER},
              [CAUSE_CRASH] = {"crash", VERDICT_CRASHED},
              [CAUSE_HANG] = {"hang", VERDICT_HUNG}};

const char *cause_name(enum cause cause) {
    return CAUSES[cause].name;
}

const char *verdict_name(enum verdict verdict) {
    return VERDICTS[verdict].name;
}

static void difference_free(struct difference *difference) {
    free(difference->kernel);
    free(difference->text);
    free(difference->place.file);
    free(difference->argument_name);
}

void outcome_clear(struct outcome *outcome) {
    for (size_t i = 0; i < BUFFER_COUNT(&outcome->spreads, struct spread); i++)
        free(BUFFER_ITEMS(&outcome->spreads, struct spread)[i].kernel);
    for (int side = 0; side < SIDES; side++)
        free(outcome->devices[side]);
    buffer_free(&outcome->spreads);
    BUFFER_EACH (struct listed_difference, listed, &outcome->listed)
        free(listed->kernel);
    buffer_free(&outcome->listed);
    remarks_free(&outcome->waived);
    buffer_free(&outcome->tolerance);
    difference_free(&outcome->first);
    remarks_free(&outcome->reasons);
    remarks_free(&outcome->differing_kernels);
    remarks_free(&outcome->varying_kernels);
    remarks_free(&outcome->unread_kernels);
    *outcome = (struct outcome){.wanted_fill = {-1, -1}};
}

struct judgement *judgement_new(void) {
    struct judgement *judgement = message_allocate(sizeof *judgement);
    outcome_clear(&judgement->outcome);
    remarks_add(&judgement->outcome.reasons, "no results were compared", 0);
    return judgement;
}

void judgement_free(struct judgement *judgement) {
    if (!judgement)
        return;
    for (size_t i = 0; i < BUFFER_COUNT(&judgement->kernel_times, struct kernel_time); i++)
        free(BUFFER_ITEMS(&judgement->kernel_times, struct kernel_time)[i].kernel);
    for (int side = 0; side < SIDES; side++) {
        free(judgement->parting.texts[side]);
        remarks_free(&judgement->unpaired[side]);
    }
    buffer_free(&judgement->kernel_times);
    outcome_clear(&judgement->outcome);
    remarks_free(&judgement->reasons);
    remarks_free(&judgement->adaptations);
    remarks_free(&judgement->failures);
    remarks_free(&judgement->waived);
    remarks_free(&judgement->unused_waivers);
    difference_free(&judgement->failure);
    free(judgement->stand_in_for);
    free(judgement);
}

int judgement_wanted_fill(const struct judgement *judgement, bool for_reference) {
    return judgement_verdict(judgement) > VERDICT_DIFFER
               ? -1
               : judgement->outcome.wanted_fill[for_reference ? REFERENCE : TESTED];
}

void judgement_add_reason(struct judgement *judgement, const char *why_incomplete) {
    remarks_add(&judgement->reasons, why_incomplete, 0);
}

void judgement_add_adaptation(struct judgement *judgement, const char *text) {
    remarks_add(&judgement->adaptations, text, 0);
}

void judgement_set_stand_in(struct judgement *judgement, const char *recorded) {
    free(judgement->stand_in_for);
    judgement->stand_in_for = message_copy(recorded);
}

/* Whether a failure of this cause at this call is the one to report, rather than `other`. */
static bool comes_first(enum cause cause, uint64_t call, const struct difference *other) {
    enum verdict verdict = CAUSES[cause].verdict, rival = CAUSES[other->cause].verdict;
    if (verdict == rival && (cause == CAUSE_PROBE) != (other->cause == CAUSE_PROBE))
        return cause != CAUSE_PROBE;
    return verdict != rival ? verdict > rival : call < other->call;
}

void judgement_add_failure(struct judgement *judgement, enum cause cause, uint64_t call, uint64_t launch,
                           const char *kernel, const char *text) {
    struct difference *failure = &judgement->failure;
    if (!text)
        text = cause_name(cause);
    const struct waiver *waiver = waivers_find(&judgement->waivers, kernel, cause_name(cause));
    if (waiver && CAUSES[cause].verdict == VERDICT_DIFFER) {
        waivers_count(&judgement->waived, waiver, call);
        return;
    }
    if (!failure->text || comes_first(cause, call, failure)) {
        difference_free(failure);
        *failure = (struct difference){
            cause, call, launch, message_copy(kernel), .text = message_copy(text), .argument = -1};
    }
    remarks_add(&judgement->failures, text, call);
}

const struct difference *judgement_first_difference(const struct judgement *judgement) {
    const struct difference *failure = judgement->failure.text ? &judgement->failure : NULL,
                            *result = judgement->outcome.differing ? &judgement->outcome.first : NULL;
    return result && (!failure || comes_first(result->cause, result->call, failure)) ? result : failure;
}

enum verdict judgement_verdict(const struct judgement *judgement) {
    const struct difference *first = judgement_first_difference(judgement);
    if (first)
        return CAUSES[first->cause].verdict;
    return remarks_count(&judgement->reasons) || remarks_count(&judgement->outcome.reasons)
               ? VERDICT_INCOMPLETE
               : VERDICT_MATCH;
}

int judgement_exit_status(const struct judgement *judgement) {
    return judgement->is_waived ? EXIT_MATCH : VERDICTS[judgement_verdict(judgement)].status;
}

void judgement_settle_waivers(struct judgement *judgement) {
    const struct difference *first = judgement_first_difference(judgement);
    enum verdict verdict = judgement_verdict(judgement);
    bool has_no_other_fault = !judgement->outcome.differing && remarks_count(&judgement->failures) <= 1;
    const struct waiver *waiver =
        verdict == VERDICT_MATCH || verdict == VERDICT_DIFFER || !has_no_other_fault
            ? NULL
            : waivers_find(&judgement->waivers, first ? first->kernel : NULL,
                           first ? cause_name(first->cause) : verdict_name(verdict));
    if ((judgement->is_waived = waiver))
        waivers_count(&judgement->waived, waiver, first ? first->call : 0);
    waivers_settle(&judgement->waivers, &judgement->waived, false);
    waivers_settle(&judgement->waivers, &judgement->outcome.waived, false);
}

uint64_t judgement_waived(const struct judgement *judgement) {
    return remarks_total(&judgement->waived) + remarks_total(&judgement->outcome.waived);
}

uint64_t judgement_first_launch(const struct judgement *judgement) {
    const struct difference *first = judgement_first_difference(judgement);
    return first ? first->launch : 0;
}
