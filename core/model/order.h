/* Which commands must have ended before another starts: by its queue, its wait list, markers and barriers,
 * and by what the host had waited for, polled or been called back about.
 *
 * Only what the program did creates order, never what the recorder saw for itself. The trace does not show
 * the host's own locks, so a call counts for every call that was entered after it returned, on any thread.
 * That can miss a race, but cannot invent one. A command behind an unset user event is held: it gets its
 * place when that event is set. Memory follows the live events and the commands that the host has not seen
 * end. */
#pragma once

#include "core/model/clocks.h"
#include "core/model/objects.h"

enum order_answer { ORDER_NO, ORDER_YES, ORDER_NOT_YET_KNOWN };

/* A command, or a user event. */
struct command {
    uint64_t call, queue;
    struct moment moment; /* once it is not held */
    size_t held_by;       /* how many of the commands and user events that it waits for are held or unset */
    bool cancelled;       /* it waited for a user event that failed, so it may never have run */

    /* The rest is private. */
    uint64_t returned, references, event_references;
    struct clock *before, *through; /* without the command itself, and with it */
    struct buffer awaited, followers;
};

/* A zeroed struct is at the start. */
struct order {
    struct clocks clocks;
    bool
        ignores_polls; /* as the specification does, for which only a wait makes a command's writes visible */
    bool doubts_blocking_writes; /* see call_surely_blocks() */
    size_t unset_user_events, held;
    uint64_t idle_at; /* the last call that found every earlier command ended */
    uint64_t free_at; /* the last call that found no command held */

    /* Of the last call that was added: its command, or NULL, and the held commands that it gave a place. */
    struct command *current;
    struct buffer released; /* struct command *, in an order in which they can have run */

    /* The rest is private. */
    struct table queues, events, callbacks;
    struct buffer news, awaited;
    uint64_t first_news;
};

/* Takes each call in turn. `overlap` is how many later calls were entered before it returned. */
void order_add(struct order *order, const struct objects *objects, const struct call *call, uint64_t overlap);

/* After the last call: releases the commands that are still held, as cancelled. */
void order_release_all(struct order *order);

/* Must the command that had this moment have ended before `later` starts? That is the current command or one
 * just released; or NULL, for the host after all calls before the last. */
enum order_answer order_precedes(const struct order *order, struct moment earlier,
                                 const struct command *later);

/* The same for the command that this call is about to enqueue. */
enum order_answer order_would_precede(struct order *order, struct moment earlier, const struct call *call);

/* The command or user event that has this event, while the program holds it, or NULL. */
const struct command *order_event(const struct order *order, uint64_t event);

/* Any user event that is still unset, or 0. */
uint64_t order_unset_user_event(const struct order *order);

/* Whether memory ran out, so that no answer can be trusted. */
static inline bool order_failed(const struct order *order) {
    return order->clocks.failed;
}

void order_free(struct order *order);
