#include "judge/comparison.h"
#include "judge/findings.h"
#include "judge/flow.h"
#include "tool/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_REMARKS = 1000 };

static const struct {
    const char *name;
    enum exit_status status;
} OUTCOMES[] = {[OUTCOME_MATCH] = {"match", EXIT_MATCH},
                [OUTCOME_INCOMPLETE] = {"incomplete", EXIT_INCOMPLETE},
                [OUTCOME_DIFFER] = {"differ", EXIT_DIFFER},
                [OUTCOME_HUNG] = {"hung", EXIT_DIFFER},
                [OUTCOME_CRASHED] = {"crashed", EXIT_DIFFER}};

static const struct {
    const char *name;
    enum outcome outcome;
} CAUSES[] = {[CAUSE_VALUE] = {"value", OUTCOME_DIFFER},
              [CAUSE_STATUS] = {"status", OUTCOME_DIFFER},
              [CAUSE_NOT_WRITTEN] = {"not_written", OUTCOME_DIFFER},
              [CAUSE_DEPENDS_ON_UNWRITTEN] = {"depends_on_unwritten", OUTCOME_DIFFER},
              [CAUSE_VARIES] = {"varies", OUTCOME_DIFFER},
              [CAUSE_INVALID_ACCESS] = {"invalid_access", OUTCOME_DIFFER},
              [CAUSE_UNDEFINED] = {"undefined_behaviour", OUTCOME_DIFFER},
              [CAUSE_PROBE] = {"status", OUTCOME_DIFFER},
              [CAUSE_CRASH] = {"crash", OUTCOME_CRASHED},
              [CAUSE_HANG] = {"hang", OUTCOME_HUNG}};

const char *cause_name(enum cause cause) {
    return CAUSES[cause].name;
}

const char *outcome_name(enum outcome outcome) {
    return OUTCOMES[outcome].name;
}

void *judge_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        message_out_of_memory();
    return memory;
}

char *judge_copy(const char *text) {
    return text ? memcpy(judge_allocate(strlen(text) + 1), text, strlen(text)) : NULL;
}

void remarks_add(struct remarks *remarks, const char *text, uint64_t call) {
    for (size_t i = 0; i < remarks_count(remarks); i++) {
        struct remark *remark = &BUFFER_ITEMS(&remarks->items, struct remark)[i];
        if (!strcmp(remark->text, text)) {
            /* Further runs tell of the same calls again. */
            remark->count += call > remark->last_call;
            remark->last_call = call > remark->last_call ? call : remark->last_call;
            return;
        }
    }
    if (remarks_count(remarks) == MAX_REMARKS) {
        remarks->dropped++;
        return;
    }
    struct remark *added = buffer_extend(&remarks->items, sizeof *added);
    if (!added)
        message_out_of_memory();
    *added = (struct remark){judge_copy(text), 1, call, call};
}

void remark_print(struct buffer *out, const struct remark *remark) {
    if (remark->call && remark->count > 1)
        buffer_printf(out, "call %" PRIu64 " and %" PRIu64 " more: ", remark->call, remark->count - 1);
    else if (remark->call)
        buffer_printf(out, "call %" PRIu64 ": ", remark->call);
    buffer_puts(out, remark->text);
}

bool remarks_has(const struct remarks *remarks, const char *text) {
    for (size_t i = 0; i < remarks_count(remarks); i++)
        if (!strcmp(BUFFER_ITEMS(&remarks->items, struct remark)[i].text, text))
            return true;
    return false;
}

void remarks_free(struct remarks *remarks) {
    for (size_t i = 0; i < remarks_count(remarks); i++)
        free(BUFFER_ITEMS(&remarks->items, struct remark)[i].text);
    buffer_free(&remarks->items);
}

static void difference_free(struct difference *difference) {
    free(difference->kernel);
    free(difference->text);
    free(difference->argument_name);
}

void findings_clear(struct findings *findings) {
    for (size_t i = 0; i < BUFFER_COUNT(&findings->spreads, struct spread); i++)
        free(BUFFER_ITEMS(&findings->spreads, struct spread)[i].kernel);
    for (int side = 0; side < SIDES; side++)
        free(findings->devices[side]);
    buffer_free(&findings->spreads);
    buffer_free(&findings->tolerance);
    difference_free(&findings->first);
    remarks_free(&findings->reasons);
    remarks_free(&findings->differing_kernels);
    remarks_free(&findings->varying_kernels);
    remarks_free(&findings->unread_kernels);
    *findings = (struct findings){.wanted_fill = {-1, -1}};
}

struct judgement *judgement_new(void) {
    struct judgement *judgement = judge_allocate(sizeof *judgement);
    findings_clear(&judgement->findings);
    remarks_add(&judgement->findings.reasons, "no results were compared", 0);
    return judgement;
}

void judgement_free(struct judgement *judgement) {
    if (!judgement)
        return;
    for (size_t i = 0; i < BUFFER_COUNT(&judgement->kernel_times, struct kernel_time); i++)
        free(BUFFER_ITEMS(&judgement->kernel_times, struct kernel_time)[i].kernel);
    for (int side = 0; side < SIDES; side++)
        free(judgement->parting.texts[side]);
    buffer_free(&judgement->kernel_times);
    findings_clear(&judgement->findings);
    remarks_free(&judgement->reasons);
    remarks_free(&judgement->adaptations);
    remarks_free(&judgement->failures);
    difference_free(&judgement->failure);
    free(judgement->stand_in_for);
    free(judgement);
}

int judge_wanted_fill(const struct judgement *judgement, bool for_reference) {
    return judgement_outcome(judgement) > OUTCOME_DIFFER
               ? -1
               : judgement->findings.wanted_fill[for_reference ? REFERENCE : TESTED];
}

void judgement_add_reason(struct judgement *judgement, const char *why_incomplete) {
    remarks_add(&judgement->reasons, why_incomplete, 0);
}

void judgement_add_adaptation(struct judgement *judgement, const char *text) {
    remarks_add(&judgement->adaptations, text, 0);
}

void judgement_set_stand_in(struct judgement *judgement, const char *recorded) {
    free(judgement->stand_in_for);
    judgement->stand_in_for = judge_copy(recorded);
}

void judgement_set_unwritten(struct judgement *judgement, struct trace *trace, uint64_t memory) {
    struct difference *first = &judgement->findings.first;
    struct database *database = &trace->database;
    struct buffer text = {0};
    first->unwritten_memory = memory;
    first->unwritten_launch = flow_first_reader(trace, memory);
    char *kernel = comparison_kernel_name(trace, first->unwritten_launch);
    char *kind = database_text(
        database, DATABASE_SQL(database, "SELECT kind FROM memory WHERE id = ?", value_number(memory)));
    buffer_printf(&text, "%sit changes with what %s %" PRIu64 " holds when it is made",
                  first->in_reference ? "in the reference, " : "", kind ? kind : "object", memory);
    if (kernel)
        buffer_printf(&text, "; launch %" PRIu64 ", kernel %s, is the first to be given that",
                      first->unwritten_launch, kernel);
    free(first->text);
    first->text = text.data;
    free(kernel);
    free(kind);
}

/* Whether a failure of this cause at this call is the one to report, rather than `other`. */
static bool comes_first(enum cause cause, uint64_t call, const struct difference *other) {
    enum outcome outcome = CAUSES[cause].outcome, rival = CAUSES[other->cause].outcome;
    if (outcome == rival && (cause == CAUSE_PROBE) != (other->cause == CAUSE_PROBE))
        return cause != CAUSE_PROBE;
    return outcome != rival ? outcome > rival : call < other->call;
}

void judgement_add_failure(struct judgement *judgement, enum cause cause, uint64_t call, uint64_t launch,
                           const char *kernel, const char *text) {
    struct difference *failure = &judgement->failure;
    if (!text)
        text = cause_name(cause);
    if (!failure->text || comes_first(cause, call, failure)) {
        difference_free(failure);
        *failure =
            (struct difference){cause, call, launch, judge_copy(kernel), judge_copy(text), .argument = -1};
    }
    remarks_add(&judgement->failures, text, call);
}

const struct difference *judgement_first_difference(const struct judgement *judgement) {
    const struct difference *failure = judgement->failure.text ? &judgement->failure : NULL,
                            *result = judgement->findings.differing ? &judgement->findings.first : NULL;
    return result && (!failure || comes_first(result->cause, result->call, failure)) ? result : failure;
}

enum outcome judgement_outcome(const struct judgement *judgement) {
    const struct difference *first = judgement_first_difference(judgement);
    if (first)
        return CAUSES[first->cause].outcome;
    return remarks_count(&judgement->reasons) || remarks_count(&judgement->findings.reasons)
               ? OUTCOME_INCOMPLETE
               : OUTCOME_MATCH;
}

int judgement_exit_status(const struct judgement *judgement) {
    return OUTCOMES[judgement_outcome(judgement)].status;
}

uint64_t judgement_first_launch(const struct judgement *judgement) {
    const struct difference *first = judgement_first_difference(judgement);
    return first ? first->launch : 0;
}

void judgement_print(const struct judgement *judgement, FILE *out, bool json) {
    struct buffer report = {0};
    (json ? report_json : report_text)(&report, judgement);
    if (report.failed)
        message_out_of_memory();
    fputs(buffer_text(&report), out);
    buffer_free(&report);
}
