#include "analysis/accesses.h"
#include "analysis/lint/rules.h"

enum { REMEMBERED = 1 << 12 };

struct state {
    struct linting *lint;
    struct table allocations; /* struct accesses: the commands that use each, all as reads */
    struct release {
        uint64_t id;
        struct origin origin;
    } releases[OBJECT_COUNT][REMEMBERED];
};

static void check_handle(struct state *s, const struct turn *turn, enum api_object type, uint64_t id,
                         const struct effect *as_argument) {
    struct linting *lint = s->lint;
    const struct release *release = &s->releases[type][id % REMEMBERED];
    if (type <= OBJECT_DEVICE || !id || id == ID_UNKNOWN || table_get(&lint->references.live[type], id))
        return;
    if (type == OBJECT_EVENT && id < lint->checkpoint)
        return;
    /* Other objects may keep these alive, and a query may have given them back. So may a command its event.
     */
    enum api_operation operation = turn->call->function->operation;
    bool may_live = operation != OP_RELEASE && (type == OBJECT_CONTEXT || type == OBJECT_PROGRAM ||
                                                type == OBJECT_QUEUE || operation == OP_QUERY);
    if (operation == OP_RETAIN || (may_live && operation == OP_QUERY))
        return;
    struct occurrence occurrence = linting_occurrence(
        FINDING_RELEASED_TOO_EARLY, may_live ? SEVERITY_WARNING : SEVERITY_ERROR, turn, as_argument);
    occurrence.other = release->id == id ? release->origin : (struct origin){0};
    occurrence.region = type == OBJECT_MEMORY ? region_linear(id, 0, 0) : (struct region){0};
    occurrence.spoils_outputs = true;
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    buffer_printf(&finding->message,
                  "The program has released its last reference to %s %" PRIu64 " when %s uses it.%s",
                  api_object_name(type), id, linting_call_name(lint, finding->call).text,
                  as_argument ? " Being a kernel's argument does not keep an object alive." : "");
    buffer_printf(&finding->fix,
                  operation == OP_RELEASE ? "Take call %" PRIu64 " out, or retain the object before."
                                          : "Release it only after call %" PRIu64 ".",
                  finding->call);
}

static void check_handles(struct state *s, const struct turn *turn) {
    const struct call *call = turn->call;
    for (int i = 0; i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        const struct value *value = &call->inputs[i];
        if (parameter->kind == KIND_HANDLE)
            check_handle(s, turn, parameter->object, value_as_number(value), NULL);
        else if (parameter->kind == KIND_ARGUMENT && value_item(value, 0) < OBJECT_COUNT)
            check_handle(s, turn, value_item(value, 0), value_item(value, 1), NULL);
        for (size_t n = 0; parameter->kind == KIND_HANDLES && n < value_items(value); n++)
            check_handle(s, turn, parameter->object, value->list[n], NULL);
    }
    const struct kernel *kernel = turn->effects->kernel;
    for (size_t i = 0; kernel && i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (argument_memory(argument) || argument->kind == ARGUMENT_SAMPLER)
            check_handle(s, turn, argument->kind == ARGUMENT_SAMPLER ? OBJECT_SAMPLER : OBJECT_MEMORY,
                         argument->id, &(struct effect){.argument = argument, .index = i});
    }
}

static bool on_unordered(void *context, const struct access_entry *use, const struct access_entry *free) {
    struct linting *lint = ((struct state *)context)->lint;
    struct occurrence occurrence =
        linting_occurrence(FINDING_RELEASED_TOO_EARLY, SEVERITY_ERROR, lint->walk.turn, NULL);
    occurrence.other = (struct origin){use->call, use->site, use->origin};
    occurrence.region = use->region;
    struct finding *finding = linting_report(lint, &occurrence);
    if (finding) {
        buffer_printf(&finding->message,
                      "%s is freed by %s while %s may still be using it. Freeing does not wait.",
                      linting_memory_name(lint, use->region.memory).text,
                      linting_call_name(lint, free->call).text, linting_call_name(lint, use->call).text);
        buffer_printf(&finding->fix, "Wait for call %" PRIu64 " first.", use->call);
    }
    return true;
}

static void add(struct state *s, const struct turn *turn, struct region region, bool frees) {
    struct origin origin = linting_origin(turn);
    struct access_entry entry = {
        {.start = 0, .end = 1}, region, origin.call, .writes = frees, .origin = origin.key,
        .site = origin.site};
    accesses_add(linting_slot(&s->allocations, region.memory, sizeof(struct accesses)), entry,
                 &(struct access_search){linting_order(s->lint), turn->command, on_unordered, .context = s});
}

static void note_release(struct state *s, const struct turn *turn, enum api_object type, uint64_t id) {
    s->releases[type][id % REMEMBERED] = (struct release){id, linting_origin(turn)};
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    const struct call *call = turn->call;
    const struct value *freed = call_input(call, ROLE_OBJECTS);
    s->lint = lint;
    if (turn->is_entered)
        check_handles(s, turn);
    if (call->function->operation == OP_RELEASE)
        note_release(s, turn, api_subject(call->function), call_number(call, ROLE_SUBJECT));
    if (!turn->runs || !call_accepted(call))
        return;
    EACH_EFFECT (effect, turn->effects)
        if (turn->command && effect->access && memory_is_allocation(effect->memory))
            add(s, turn, region_linear(effect->memory->id, 0, effect->memory->size), false);
    for (size_t i = 0;
         call->function->operation == OP_FREE && !call_has(call, ROLE_CALLBACK) && i < value_items(freed);
         i += 2) {
        note_release(s, turn, OBJECT_MEMORY, freed->list[i]);
        if (call->function->id != API_clMemBlockingFreeINTEL)
            add(s, turn, region_linear(freed->list[i], 0, 1), true);
        accesses_free(table_remove(&s->allocations, freed->list[i]));
    }
}

static void end(struct linting *lint, void *state) {
    (void)lint;
    table_free(&((struct state *)state)->allocations, accesses_free);
}

const struct lint_rule released_too_early_rule = {sizeof(struct state), true, .turn = take_turn, .end = end};
