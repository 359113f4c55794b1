#include "core/model/schedule.h"

#include <stdlib.h>

struct held_call {
    struct kept_call call;
    struct kept_effects effects;
};

static void free_held(void *item) {
    struct held_call *held = item;
    if (!held)
        return;
    call_free_kept(&held->call);
    effects_free_kept(&held->effects);
    free(held);
}

void schedule_add(struct schedule *schedule, const struct objects *objects, const struct call *call,
                  uint64_t overlap) {
    effects_find(&schedule->effects, objects, call);
    order_add(&schedule->order, objects, call, overlap);
    const struct command *command = schedule->order.current;
    schedule->turn = (struct turn){call, &schedule->effects, command, true, !command || !command->held_by};
    schedule->has_turn = true;
    schedule->next_released = 0;
    schedule->failed |= order_failed(&schedule->order);
    if (schedule->turn.runs)
        return;
    struct held_call *held = table_add(&schedule->held, call->id, sizeof *held);
    schedule->failed |=
        !held || !call_keep(&held->call, call) || !effects_keep(&held->effects, &schedule->effects);
}

void schedule_end(struct schedule *schedule) {
    order_release_all(&schedule->order);
    schedule->next_released = 0;
    schedule->ended = true;
}

const struct turn *schedule_next(struct schedule *schedule) {
    const struct buffer *released = &schedule->order.released;
    free_held(schedule->last_held);
    schedule->last_held = NULL;
    if (schedule->has_turn) {
        schedule->has_turn = false;
        return &schedule->turn;
    }
    if (schedule->failed || schedule->next_released == BUFFER_COUNT(released, struct command *))
        return NULL;
    const struct command *command = BUFFER_ITEMS(released, struct command *)[schedule->next_released++];
    const struct held_call *held = schedule->last_held = table_remove(&schedule->held, command->call);
    schedule->turn = (struct turn){&held->call.call, &held->effects.effects, command, .runs = true};
    return &schedule->turn;
}

void schedule_list_held(const struct schedule *schedule, struct buffer *calls) {
    const struct held_call *held;
    for (size_t cursor = 0; (held = table_next(&schedule->held, &cursor));)
        buffer_append(calls, &held->call.call.id, sizeof(uint64_t));
}

void schedule_free(struct schedule *schedule) {
    free_held(schedule->last_held);
    table_free(&schedule->held, free_held);
    effects_free(&schedule->effects);
    order_free(&schedule->order);
}
