#include "analysis/lint/rules.h"

/* A program that never cleans up leaves that to its exit, which does no harm unless its objects pile up. */
enum { A_PILE = 16 };

struct state {
    bool cleans_up;
};

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    const struct api_function *function = turn->call->function;
    (void)lint;
    ((struct state *)state)->cleans_up |= function->operation == OP_RELEASE &&
                                          api_subject(function) != OBJECT_PROGRAM &&
                                          api_subject(function) != OBJECT_EVENT;
}

static void end(struct linting *lint, void *state) {
    for (enum api_object type = OBJECT_DEVICE; lint->is_whole && type < OBJECT_COUNT; type++) {
        struct reference oldest;
        uint64_t count = references_count(&lint->references, type, &oldest);
        if (count < (((struct state *)state)->cleans_up ? 1 : A_PILE))
            continue;
        struct finding *finding = linting_report(
            lint, &(struct occurrence){
                      FINDING_LEAK, SEVERITY_NOTE, {oldest.created_by, oldest.site, type}, .kind = 0});
        if (!finding)
            continue;
        finding->count = count;
        buffer_printf(&finding->message, "The program never releases the %s that %s made",
                      api_object_name(type), linting_call_name(lint, finding->call).text);
        buffer_printf(&finding->message, count > 1 ? ", nor %" PRIu64 " more." : ".", count - 1);
        buffer_puts(&finding->fix, "Release each object once for its creation, and once for each retain.");
    }
}

const struct lint_rule leak_rule = {sizeof(struct state), true, .turn = take_turn, .end = end};
