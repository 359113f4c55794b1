#include "core/model/order.h"

#include <stdlib.h>
#include <sys/param.h>

/* Lists of commands hold a reference to each. */
struct queue_order {
    struct buffer
        barriers; /* what every later command waits for; in an in-order queue, each command is one */
    struct buffer others;
    size_t tidy_at; /* a size of `others` */
};

/* The host knows that the command has ended, once call `returned` is past. */
struct news {
    struct command *command;
    uint64_t returned;
};

#define EACH_COMMAND(item, list) BUFFER_EACH (struct command *, item, list)

static void drop_all(struct buffer *list);

static void drop(void *item) {
    struct command *command = item;
    if (!command || --command->references)
        return;
    clocks_drop(command->before);
    clocks_drop(command->through);
    drop_all(&command->awaited);
    buffer_free(&command->awaited);
    buffer_free(&command->followers);
    free(command);
}

static void drop_all(struct buffer *list) {
    EACH_COMMAND (command, list)
        drop(*command);
    list->size = 0;
}

static void append(struct order *order, struct buffer *list, struct command *command) {
    buffer_append(list, &command, sizeof command);
    command->references += !list->failed;
    order->clocks.failed |= list->failed;
}

static void put(struct order *order, struct table *table, uint64_t key, struct command *command) {
    drop(table_remove(table, key));
    if (table_put(table, key, command))
        command->references++;
    else
        order->clocks.failed = true;
}

static bool has_ended(const struct order *order, const struct command *command) {
    return !command->held_by && clocks_ended(&order->clocks, NULL, command->moment);
}

enum order_answer order_precedes(const struct order *order, struct moment earlier,
                                 const struct command *later) {
    if (later && later->held_by)
        return clocks_ended(&order->clocks, NULL, earlier) ? ORDER_YES : ORDER_NOT_YET_KNOWN;
    bool on_chain = later && earlier.chain == later->moment.chain && earlier.step < later->moment.step;
    return on_chain || clocks_ended(&order->clocks, later ? later->before : NULL, earlier) ? ORDER_YES
                                                                                           : ORDER_NO;
}

/* Gives a command its clock and its moment, once all that it awaits have theirs. */
static void place(struct order *order, struct command *command, const struct buffer *awaited) {
    struct clocks *clocks = &order->clocks;
    struct command *ahead = NULL, *last = NULL;
    size_t count = 0;
    EACH_COMMAND (other, awaited) {
        if (*other == last || has_ended(order, *other) ||
            (last && order_precedes(order, (*other)->moment, last) == ORDER_YES))
            continue;
        count += !last || order_precedes(order, last->moment, *other) != ORDER_YES;
        last = *other;
        ahead = clocks_can_follow(clocks, last->moment, command->queue) ? last : ahead;
    }
    if (count == 1 && ahead == last) {
        command->before = clocks_share(last->before);
    } else if (count == 1) {
        if (!last->through) {
            clocks_merge(clocks, last->before, last->moment);
            last->through = clocks_finish_merge(clocks);
        }
        command->before = clocks_share(last->through);
    } else if (count) {
        const struct clock *merged = NULL;
        EACH_COMMAND (other, awaited) {
            clocks_merge(clocks, (*other)->before == merged ? NULL : (*other)->before, (*other)->moment);
            merged = (*other)->before;
        }
        command->before = clocks_finish_merge(clocks);
    }
    command->moment =
        ahead ? clocks_follow(clocks, ahead->moment) : clocks_place(clocks, command->before, command->queue);
}

static void release_followers(struct order *order, struct command *command) {
    EACH_COMMAND (item, &command->followers) {
        struct command *follower = *item;
        follower->cancelled |= command->cancelled;
        if (!--follower->held_by) {
            place(order, follower, &follower->awaited);
            drop_all(&follower->awaited);
            append(order, &order->released, follower);
            order->held--;
        }
    }
    drop_all(&command->followers);
}

static int by_call(const void *first, const void *second) {
    const struct command *a = *(struct command *const *)first, *b = *(struct command *const *)second;
    return (a->call > b->call) - (a->call < b->call);
}

static void set_user_event(struct order *order, struct command *event, bool fails) {
    size_t next = BUFFER_COUNT(&order->released, struct command *);
    if (!event || event->queue || !event->held_by)
        return;
    event->held_by = 0;
    event->cancelled = fails;
    order->unset_user_events--;
    release_followers(order, event);
    for (; next < BUFFER_COUNT(&order->released, struct command *); next++)
        release_followers(order, BUFFER_ITEMS(&order->released, struct command *)[next]);
}

/* A command awaits only those of earlier calls. */
static void sort_released(struct order *order) {
    if (order->released.size)
        qsort(order->released.data, BUFFER_COUNT(&order->released, struct command *),
              sizeof(struct command *), by_call);
}

static struct queue_order *queue_of(struct order *order, uint64_t id) {
    struct queue_order *queue = table_get(&order->queues, id);
    if (!queue && id && !(queue = table_add(&order->queues, id, sizeof *queue)))
        order->clocks.failed = true;
    return queue;
}

/* Drops the commands that have ended, or whose calls had returned before call `covered`. */
static void tidy(const struct order *order, struct buffer *list, uint64_t covered) {
    size_t kept = 0;
    EACH_COMMAND (command, list) {
        if ((*command)->returned < covered || has_ended(order, *command))
            drop(*command);
        else
            BUFFER_ITEMS(list, struct command *)[kept++] = *command;
    }
    list->size = kept * sizeof(struct command *);
}

static void await_earlier(struct order *order, const struct buffer *list, uint64_t call) {
    EACH_COMMAND (command, list)
        if ((*command)->returned < call)
            append(order, &order->awaited, *command);
}

/* Fills `awaited` with what the call waits for, on the device or on the host. */
static void find_awaited(struct order *order, struct queue_order *queue, const struct call *call) {
    const struct value *events = call_input(call, call_has(call, ROLE_PARTS) ? ROLE_PARTS : ROLE_WAIT_LIST);
    drop_all(&order->awaited);
    if (queue) {
        uint64_t newest = 0;
        EACH_COMMAND (barrier, &queue->barriers)
            newest = (*barrier)->returned < call->id ? MAX(newest, (*barrier)->call) : newest;
        tidy(order, &queue->barriers, newest);
        await_earlier(order, &queue->barriers, call->id);
        if (call->function->id == API_clFinish ||
            ((call->function->flags & (API_MARKER | API_BARRIER)) && !value_items(events)))
            await_earlier(order, &queue->others, call->id);
    }
    for (size_t i = 0; i < value_items(events); i++) {
        struct command *command = table_get(&order->events, events->list[i]);
        if (command)
            append(order, &order->awaited, command);
    }
}

static uint64_t returned_at(const struct call *call, uint64_t overlap) {
    return call->returned && overlap < UINT64_MAX - call->id ? call->id + overlap : UINT64_MAX;
}

static void add_news(struct order *order, struct command *command, uint64_t returned) {
    struct news *news = command && returned < UINT64_MAX ? buffer_extend(&order->news, sizeof *news) : NULL;
    if (!news)
        return;
    *news = (struct news){command, returned};
    command->references++;
    order->first_news = MIN(order->first_news, returned);
}

/* Brings the host up to the entry of a call. */
static void deliver_news(struct order *order, uint64_t call) {
    if (order->first_news < call) {
        size_t kept = 0;
        order->first_news = UINT64_MAX;
        BUFFER_EACH (struct news, news, &order->news) {
            if (news->returned >= call) {
                order->first_news = MIN(order->first_news, news->returned);
                BUFFER_ITEMS(&order->news, struct news)[kept++] = *news;
                continue;
            }
            if (!news->command->held_by)
                clocks_tell_host(&order->clocks, news->command->before, news->command->moment);
            drop(news->command);
        }
        order->news.size = kept * sizeof(struct news);
    }
    order->free_at = order->held ? order->free_at : MAX(order->free_at, call);
    order->idle_at = order->held || order->clocks.busy ? order->idle_at : MAX(order->idle_at, call);
}

static struct command *new_command(struct order *order, const struct call *call, uint64_t returned) {
    struct command *command = malloc(sizeof *command);
    order->clocks.failed |= !command;
    if (command)
        *command =
            (struct command){call->id, call_number(call, ROLE_QUEUE), .returned = returned, .references = 1};
    return command;
}

static void give_event(struct order *order, struct command *command) {
    command->event_references = 1;
    put(order, &order->events, command->call, command);
}

static bool is_in_order(const struct objects *objects, uint64_t id) {
    const struct queue *queue = objects_queue(objects, id);
    return queue && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static void join_queue(struct order *order, struct queue_order *queue, const struct call *call,
                       bool in_order) {
    unsigned flags = call->function->flags;
    if ((flags & API_BARRIER) && !value_items(call_input(call, ROLE_WAIT_LIST)) &&
        order->current->returned == call->id) {
        tidy(order, &queue->others, call->id);
    } else if (queue->others.size > queue->tidy_at) {
        tidy(order, &queue->others, 0);
        queue->tidy_at = 2 * queue->others.size;
    }
    append(order, in_order || (flags & API_BARRIER) ? &queue->barriers : &queue->others, order->current);
}

static void add_command(struct order *order, const struct objects *objects, const struct call *call,
                        uint64_t returned) {
    struct queue_order *queue = queue_of(order, call_number(call, ROLE_QUEUE));
    struct command *command = order->current = queue ? new_command(order, call, returned) : NULL;
    if (!command)
        return;
    find_awaited(order, queue, call);
    EACH_COMMAND (other, &order->awaited) {
        command->cancelled |= (*other)->cancelled && !(*other)->queue;
        if ((*other)->held_by) {
            append(order, &(*other)->followers, command);
            command->held_by++;
        }
    }
    if (command->held_by) {
        command->awaited = order->awaited;
        order->awaited = (struct buffer){0};
        order->held++;
    } else {
        place(order, command, &order->awaited);
    }
    join_queue(order, queue, call, is_in_order(objects, command->queue));
    if (call_has(call, ROLE_EVENT))
        give_event(order, command);
    if (order->doubts_blocking_writes ? call_surely_blocks(call) : call_number(call, ROLE_BLOCKING))
        add_news(order, command, returned);
    if (call->function->operation == OP_FREE && call_has(call, ROLE_CALLBACK))
        put(order, &order->callbacks, call->id, command);
}

static void add_user_event(struct order *order, const struct call *call) {
    struct command *event = new_command(order, call, call->id);
    if (!event)
        return;
    event->held_by = 1;
    order->unset_user_events++;
    give_event(order, event);
    drop(event);
}

/* An unset user event stays, since commands may be waiting for it. */
static void count_reference(struct order *order, struct command *event, bool retains) {
    if (event && !(event->event_references += retains ? 1 : -1) && (event->queue || !event->held_by))
        drop(table_remove(&order->events, event->call));
}

static void add_host_call(struct order *order, const struct call *call, uint64_t returned) {
    const struct api_function *function = call->function;
    struct command *event = api_subject(function) == OBJECT_EVENT
                                ? table_get(&order->events, call_number(call, ROLE_SUBJECT))
                                : NULL;
    cl_int status = (cl_int)call_number(call, ROLE_VALUE);
    if (function->id == API_clFinish || function->id == API_clWaitForEvents) {
        find_awaited(order, table_get(&order->queues, call_number(call, ROLE_QUEUE)), call);
        EACH_COMMAND (command, &order->awaited)
            add_news(order, *command, returned);
    } else if (function->id == API_clCreateUserEvent && call->returned) {
        add_user_event(order, call);
    } else if (function->id == API_clSetUserEventStatus) {
        set_user_event(order, event, status != CL_COMPLETE);
        sort_released(order);
    } else if (function->id == API_clSetEventCallback && event && status == CL_COMPLETE) {
        put(order, &order->callbacks, call->id, event);
    } else if (function->id == API_callback) {
        struct command *command = table_remove(&order->callbacks, call_number(call, ROLE_INDEX));
        add_news(order, command, returned);
        drop(command);
    } else if (function->operation == OP_RETAIN || function->operation == OP_RELEASE) {
        count_reference(order, event, function->operation == OP_RETAIN);
    } else if (event && !order->ignores_polls && call_shows_ended(call)) {
        add_news(order, event, returned);
    }
}

static void forget_last_call(struct order *order) {
    drop(order->current);
    order->current = NULL;
    drop_all(&order->released);
}

void order_add(struct order *order, const struct objects *objects, const struct call *call,
               uint64_t overlap) {
    forget_last_call(order);
    deliver_news(order, call->id);
    if (!call_accepted(call) || call->function->operation == OP_SET_ARGUMENT)
        return;
    if (call->function->flags & API_COMMAND)
        add_command(order, objects, call, returned_at(call, overlap));
    else
        add_host_call(order, call, returned_at(call, overlap));
}

void order_release_all(struct order *order) {
    struct command *event;
    forget_last_call(order);
    deliver_news(order, UINT64_MAX);
    for (size_t cursor = 0; order->unset_user_events && (event = table_next(&order->events, &cursor));)
        set_user_event(order, event, true);
    sort_released(order);
}

enum order_answer order_would_precede(struct order *order, struct moment earlier, const struct call *call) {
    deliver_news(order, call->id);
    find_awaited(order, table_get(&order->queues, call_number(call, ROLE_QUEUE)), call);
    bool precedes = clocks_ended(&order->clocks, NULL, earlier);
    EACH_COMMAND (command, &order->awaited) {
        if ((*command)->held_by)
            return ORDER_NOT_YET_KNOWN;
        precedes |=
            (*command)->moment.step == earlier.step || order_precedes(order, earlier, *command) == ORDER_YES;
    }
    return precedes ? ORDER_YES : ORDER_NO;
}

const struct command *order_event(const struct order *order, uint64_t event) {
    return table_get(&order->events, event);
}

uint64_t order_unset_user_event(const struct order *order) {
    const struct command *event;
    for (size_t cursor = 0; (event = table_next(&order->events, &cursor));)
        if (!event->queue && event->held_by)
            return event->call;
    return 0;
}

static void free_list(struct buffer *list) {
    drop_all(list);
    buffer_free(list);
}

static void free_queue(void *item) {
    struct queue_order *queue = item;
    free_list(&queue->barriers);
    free_list(&queue->others);
    free(queue);
}

void order_free(struct order *order) {
    order_release_all(order); /* held commands and what they await refer to each other */
    BUFFER_EACH (struct news, news, &order->news)
        drop(news->command);
    buffer_free(&order->news);
    free_list(&order->released);
    free_list(&order->awaited);
    table_free(&order->queues, free_queue);
    table_free(&order->events, drop);
    table_free(&order->callbacks, drop);
    clocks_free(&order->clocks);
}
