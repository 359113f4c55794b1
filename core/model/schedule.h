/* Puts effects and order together: gives calls back in an order in which they can have run. A command that a
 * user event holds comes twice, when it is entered and when it runs; any other call comes once, as both. */
#pragma once

#include "core/model/effects.h"
#include "core/model/order.h"

struct turn {
    const struct call *call;
    const struct effects *effects;
    const struct command *command; /* NULL for a call that enqueues none */
    bool is_entered, runs;
};

/* A zeroed struct is at the start. */
struct schedule {
    struct order order;
    bool ended, failed; /* `failed`: memory ran out */

    /* The rest is private. */
    struct effects effects;
    struct table held;
    struct held_call *last_held;
    struct turn turn;
    bool has_turn;
    size_t next_released;
};

/* Takes the next call, once schedule_next() has given NULL. The arguments are those of order_add(). */
void schedule_add(struct schedule *schedule, const struct objects *objects, const struct call *call,
                  uint64_t overlap);

/* In place of a next call. The commands that are still held then come last, as cancelled. */
void schedule_end(struct schedule *schedule);

/* Valid until the next. NULL when another call is needed. */
const struct turn *schedule_next(struct schedule *schedule);

/* Appends the call, as a uint64_t, of each command that was entered and has not had its turn to run. */
void schedule_list_held(const struct schedule *schedule, struct buffer *calls);

static inline bool schedule_holds(const struct schedule *schedule, uint64_t call) {
    return table_get(&schedule->held, call);
}

static inline bool schedule_holds_any(const struct schedule *schedule) {
    return schedule->held.count;
}

void schedule_free(struct schedule *schedule);
