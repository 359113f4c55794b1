#include "analysis/lint/host_changes.h"
#include "analysis/lint/rules.h"

struct state {
    struct host_changes changes;
    /* The last launch that wrote such memory where the recording did not expect it, as through a `const`; and
     * the call by which it had ended, or UINT64_MAX. */
    struct moment cast_moment;
    uint64_t cast_ended_at;
    bool has_told_of_sampling;
};

static void start(struct linting *lint, void *state) {
    host_changes_load(&((struct state *)state)->changes, lint->trace, HOST_CHANGED_POINTER);
}

static void report(struct linting *lint, const struct turn *turn, const struct effect *effect,
                   const struct host_change_row *change) {
    struct occurrence occurrence =
        linting_occurrence(FINDING_HOST_POINTER_UNSYNCED, SEVERITY_ERROR, turn, effect);
    occurrence.region = region_linear(change->memory, change->offset, change->bytes);
    occurrence.spoils_outputs = true;
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    struct origin since = linting_find_origin(lint, change->origin);
    finding->other_call = since.call;
    finding->other_place.site = since.site;
    buffer_printf(&finding->message,
                  "The host memory of %s changed with no map or transfer, between call %" PRIu64
                  " and %s, which reads it. "
                  "A device with memory of its own may still have the old bytes.",
                  linting_memory_name(lint, change->memory).text, since.call,
                  linting_call_name(lint, finding->call).text);
    buffer_puts(
        &finding->fix,
        "Map the object for writing around the change, or write it with clEnqueueWriteBuffer afterwards.");
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    if (s->cast_ended_at == UINT64_MAX &&
        order_precedes(linting_order(lint), s->cast_moment, NULL) == ORDER_YES)
        s->cast_ended_at = turn->call->id;
    EACH_EFFECT (effect, turn->effects) {
        if (!(effect->memory->flags & CL_MEM_USE_HOST_PTR))
            continue;
        if (!s->has_told_of_sampling && effect->memory->size > HOST_CHECKED_BYTES) {
            s->has_told_of_sampling = true;
            if (host_changes_are_sampled(lint->trace, effect->memory->size))
                remarks_add(&lint->findings->unchecked,
                            "host_pointer_unsynced: only 64 KiB of each large object was checked; record "
                            "with --watch-host-memory",
                            0);
        }
        for (const struct host_change_row *change = NULL;
             (change = host_changes_next(&s->changes, turn->call->id, change));) {
            struct region changed = region_linear(change->memory, change->offset, change->bytes);
            if ((effect->access & ACCESS_READ) && effect->region.memory == change->memory &&
                change->origin >= s->cast_ended_at && region_fits(&changed, UINT64_MAX) &&
                region_overlaps(&effect->region, 0, &changed, 0))
                report(lint, turn, effect, change);
        }
    }
    EACH_EFFECT (effect, turn->effects) {
        bool is_unexpected = effect->argument && ((effect->argument->qualifiers & CL_KERNEL_ARG_TYPE_CONST) ||
                                                  (effect->memory->flags & CL_MEM_READ_ONLY));
        if ((effect->memory->flags & CL_MEM_USE_HOST_PTR) && (effect->access & ACCESS_WRITE) &&
            is_unexpected) {
            s->cast_moment = turn->command->moment;
            s->cast_ended_at = UINT64_MAX;
        }
    }
}

static void end(struct linting *lint, void *state) {
    (void)lint;
    buffer_free(&((struct state *)state)->changes.rows);
}

const struct lint_rule host_pointer_unsynced_rule = {sizeof(struct state), false, start, take_turn,
                                                     .end = end};
