#include "analysis/lint/rules.h"
#include "schema/lookup.h"

/* The launches that have written a storage since anything read it. */
struct storage {
    struct occurrence first;
    uint64_t launches;
    bool was_read, has_host_pointer;
};

struct state {
    struct table storages;
};

/* A launch that writes nothing else takes the data nowhere. */
static bool passes_on(const struct effects *effects, const struct effect *read) {
    bool writes_other = !effects->kernel || !(read->access & ACCESS_WRITE);
    EACH_EFFECT (effect, effects)
        writes_other |= (effect->access & ACCESS_WRITE) && effect->region.memory != read->region.memory;
    return writes_other;
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    (void)lint;
    EACH_EFFECT (effect, turn->effects) {
        struct storage *storage = table_get(&s->storages, effect->region.memory);
        /* The host, or a kernel with a stored pointer, may read an allocation with no call. */
        if (turn->effects->kernel && linting_is_sure(effect, ACCESS_WRITE) &&
            !memory_has_address(effect->memory)) {
            storage = linting_slot(&s->storages, effect->region.memory, sizeof *storage);
            if (!storage->launches++)
                storage->first = linting_occurrence(FINDING_UNREAD_RESULT, SEVERITY_WARNING, turn, effect);
            storage->first.kernel = NULL;
            storage->has_host_pointer = effect->memory->flags & CL_MEM_USE_HOST_PTR;
        }
        if (storage && (effect->access & ACCESS_READ) && passes_on(turn->effects, effect)) {
            storage->was_read |= storage->launches;
            storage->launches = 0;
        }
    }
}

/* The last launch of a loop often leaves a result that only the next would have read. */
static void judge(struct linting *lint, const struct storage *storage) {
    struct finding *finding =
        storage && storage->launches > storage->was_read ? linting_report(lint, &storage->first) : NULL;
    if (!finding)
        return;
    finding->kernel = lookup_kernel_name(lint->trace, finding->call);
    buffer_printf(&finding->message,
                  "%s is written by %" PRIu64 " launch%s, from %s on, and nothing reads it.",
                  linting_memory_name(lint, finding->memory).text, storage->launches,
                  storage->launches > 1 ? "es" : "", linting_call_name(lint, finding->call).text);
    buffer_puts(&finding->fix, storage->has_host_pointer
                                   ? "The host must map it before it looks at its CL_MEM_USE_HOST_PTR memory."
                                   : "Read it back if the host needs it, or else leave the work out.");
}

static void forget(struct linting *lint, void *state, uint64_t id) {
    struct storage *storage = table_remove(&((struct state *)state)->storages, id);
    if (lint->walk.walk.call.id <= lint->first_gap)
        judge(lint, storage);
    free(storage);
}

static int by_call(const void *a, const void *b) {
    uint64_t x = ((const struct storage *)a)->first.at.call, y = ((const struct storage *)b)->first.at.call;
    return (x > y) - (x < y);
}

static void end(struct linting *lint, void *state) {
    struct state *s = state;
    struct buffer left = {0};
    const struct storage *storage;
    for (size_t cursor = 0; lint->is_whole && (storage = table_next(&s->storages, &cursor));)
        buffer_append(&left, storage, storage->launches ? sizeof *storage : 0);
    if (left.size)
        qsort(left.data, BUFFER_COUNT(&left, struct storage), sizeof *storage, by_call);
    BUFFER_EACH (const struct storage, each, &left)
        judge(lint, each);
    buffer_free(&left);
    table_free(&s->storages, free);
}

const struct lint_rule unread_result_rule = {sizeof(struct state), .turn = take_turn, .forget = forget,
                                             .end = end};
