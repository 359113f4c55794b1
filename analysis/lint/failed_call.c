#include "analysis/lint/rules.h"
#include "core/api/print.h"

/* Failures wait here until a later command shows that the program went on. */
enum { MOST_WAITING = 64 };

struct state {
    size_t count;
    struct failure {
        struct occurrence occurrence;
        cl_int status;
    } failures[MOST_WAITING];
};

static void report(struct linting *lint, const struct failure *failure, uint64_t next) {
    struct finding *finding = linting_report(lint, &failure->occurrence);
    if (!finding)
        return;
    buffer_printf(&finding->message, "The program goes on to %s after %s failed with ",
                  linting_call_name(lint, next).text, linting_call_name(lint, finding->call).text);
    print_constant(&finding->message, failure->status);
    buffer_puts(&finding->message, ".");
    buffer_printf(&finding->fix, "Check the status of call %" PRIu64 ", unless the failure is expected.",
                  finding->call);
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    const struct call *call = turn->call;
    bool sets_argument = call->function->operation == OP_SET_ARGUMENT;
    if (!turn->is_entered || call->is_implied || (!sets_argument && !(call->function->flags & API_COMMAND)))
        return;
    for (size_t i = 0; !sets_argument && i < s->count; i++)
        report(lint, &s->failures[i], call->id);
    s->count = sets_argument ? s->count : 0;
    if (call_accepted(call) || s->count == MOST_WAITING)
        return;
    struct occurrence occurrence = linting_occurrence(FINDING_FAILED_CALL, SEVERITY_WARNING, turn, NULL);
    occurrence.kind = (uint32_t)call->status;
    occurrence.has_argument = sets_argument;
    occurrence.argument = call_number(call, ROLE_INDEX);
    s->failures[s->count++] = (struct failure){occurrence, call->status};
}

const struct lint_rule failed_call_rule = {sizeof(struct state), true, .turn = take_turn};
