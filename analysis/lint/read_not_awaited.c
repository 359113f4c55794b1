#include "analysis/lint/rules.h"
#include "schema/lookup.h"

struct read {
    struct moment moment;
    struct origin origin;
    struct region region;
};

struct state {
    struct buffer reads; /* that the host may not have seen end */
    size_t tidy_at;
};

static bool is_awaited(const struct linting *lint, const struct read *read) {
    return order_precedes(linting_order(lint), read->moment, NULL) == ORDER_YES;
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    const struct effects *effects = turn->effects;
    if (!effects->source.memory || effects->destination.memory || call_number(turn->call, ROLE_BLOCKING) ||
        call_number(turn->call, ROLE_FLAGS) == CL_MAP_WRITE)
        return;
    if (s->reads.size > s->tidy_at) {
        size_t kept = 0;
        BUFFER_EACH (const struct read, read, &s->reads)
            if (!is_awaited(lint, read))
                BUFFER_ITEMS(&s->reads, struct read)[kept++] = *read;
        s->reads.size = kept * sizeof(struct read);
        s->tidy_at = 2 * s->reads.size;
    }
    buffer_append(
        &s->reads,
        &(struct read){turn->command->moment, linting_origin(turn), effect_in_object(&effects->source)},
        sizeof(struct read));
}

static void end(struct linting *lint, void *state) {
    struct state *s = state;
    bool is_judged = s->reads.size && lint->is_whole && !lookup_any_command_failed(lint->trace);
    BUFFER_EACH (const struct read, read, &s->reads) {
        struct finding *finding =
            !is_judged || is_awaited(lint, read)
                ? NULL
                : linting_report(lint, &(struct occurrence){FINDING_READ_NOT_AWAITED, SEVERITY_ERROR,
                                                            read->origin, .region = read->region});
        if (!finding)
            continue;
        buffer_printf(&finding->message,
                      "The program never waits for %s, which does not block. Its destination may still hold "
                      "the old bytes when the program looks.",
                      linting_call_name(lint, finding->call).text);
        buffer_printf(&finding->fix,
                      "Make call %" PRIu64
                      " blocking, or call clWaitForEvents or clFinish before using the data.",
                      finding->call);
    }
    buffer_free(&s->reads);
}

const struct lint_rule read_not_awaited_rule = {sizeof(struct state), .turn = take_turn, .end = end};
