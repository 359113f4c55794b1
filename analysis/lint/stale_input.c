#include "analysis/lint/host_changes.h"
#include "analysis/lint/rules.h"

struct storage {
    const struct host_change_row *change; /* that no upload has followed yet */
    bool is_prepared_ahead;               /* the program has been seen to fill the array for a later upload */
};

struct state {
    struct host_changes changes;
    struct table sent; /* the launches whose changed arrays were then uploaded as they were */
    struct table storages;
};

static uint64_t key_of(uint64_t launch, uint64_t memory) {
    return (launch * 0x9E3779B97F4A7C15U + 2 * memory) | 1;
}

static void start(struct linting *lint, void *state) {
    struct state *s = state;
    struct host_changes sent = {0};
    host_changes_load(&s->changes, lint->trace, HOST_CHANGED_MIRROR);
    host_changes_load(&sent, lint->trace, HOST_SENT_MIRROR);
    BUFFER_EACH (const struct host_change_row, row, &sent.rows)
        table_put(&s->sent, key_of(row->origin, row->memory), s);
    buffer_free(&sent.rows);
}

static void report(struct linting *lint, const struct turn *turn, const struct effect *effect,
                   const struct host_change_row *change) {
    struct occurrence occurrence = linting_occurrence(FINDING_STALE_INPUT, SEVERITY_WARNING, turn, effect);
    occurrence.other = linting_find_origin(lint, change->origin);
    occurrence.region = region_linear(change->memory, change->offset, change->bytes);
    occurrence.kind = effect->index;
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    buffer_printf(&finding->message,
                  "The array that %s copied has changed on the host, within its bytes %" PRIu64 " to %" PRIu64
                  ", and was not uploaded again. "
                  "So %s reads old data from %s through %s.",
                  linting_call_name(lint, change->origin).text, change->offset,
                  change->offset + change->bytes - 1, linting_call_name(lint, finding->call).text,
                  linting_memory_name(lint, change->memory).text,
                  linting_argument_name(turn->effects->kernel, effect->index).text);
    buffer_printf(&finding->fix,
                  "Upload the array before call %" PRIu64
                  ". If a dirty flag decides that, set it wherever the array is written.",
                  finding->call);
}

/* A change that is uploaded later, just as the launch found it, was made for that upload: the next frame, or
 * another object's data. */
static void note_changes(struct state *s, const struct turn *turn, const struct effect *effect) {
    for (const struct host_change_row *change = NULL;
         (change = host_changes_next(&s->changes, turn->call->id, change));) {
        if (change->memory != effect->memory->id && change->memory != effect->region.memory)
            continue;
        struct storage *storage = linting_slot(&s->storages, effect->region.memory, sizeof *storage);
        bool is_sent = table_get(&s->sent, key_of(change->call, change->memory));
        bool is_last_frame = storage->is_prepared_ahead && !storage->change;
        storage->is_prepared_ahead = is_sent;
        if (!is_sent && !is_last_frame)
            storage->change = change;
    }
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    if (!s->changes.rows.size)
        return;
    EACH_EFFECT (effect, turn->effects) {
        if (turn->effects->kernel)
            note_changes(s, turn, effect);
        struct storage *storage = table_get(&s->storages, effect->region.memory);
        if (!storage || !storage->change)
            continue;
        bool is_launch = turn->effects->kernel,
             is_read_back = !is_launch && !turn->effects->destination.memory;
        if (is_launch && (effect->access & ACCESS_READ))
            report(lint, turn, effect, storage->change);
        else if (is_read_back || (effect->access & ACCESS_WRITE))
            storage->change = NULL;
    }
}

static void forget(struct linting *lint, void *state, uint64_t storage) {
    (void)lint;
    free(table_remove(&((struct state *)state)->storages, storage));
}

static void end(struct linting *lint, void *state) {
    struct state *s = state;
    (void)lint;
    buffer_free(&s->changes.rows);
    table_free(&s->sent, NULL);
    table_free(&s->storages, free);
}

const struct lint_rule stale_input_rule = {sizeof(struct state), false, start, take_turn, forget, end};
