#include "layer/capture/command_events.h"

#include "layer/transport/channel.h"

#include <stdlib.h>

enum { COLLECT_EVERY = 1024, MOST_LOOKED_PAST = 64, OLD_NS = 5000000 };

struct waiting {
    struct timed_command command;
    struct object *device, *shown; /* `shown`: the event's object, if the program has the event too */
    bool out_of_order;
};

/* The commands of one queue that have not been seen to end. A lane is never freed, and is lent to the next
 * queue once its own has been released and it is empty. */
struct lane {
    struct lane *next;
    struct object *queue;
    uint64_t queue_id;
    _Atomic size_t count;
    _Atomic int64_t busy_since; /* when it last stopped being empty */
    pthread_mutex_t lock;
    struct buffer incoming; /* under the lock */
    atomic_flag collecting;
    struct buffer taken; /* belongs to whoever set `collecting` */
    size_t first;
};

static struct lane *_Atomic lanes;
static pthread_mutex_t lending = PTHREAD_MUTEX_INITIALIZER;

static bool is_spare(const struct lane *lane) {
    const struct object *queue = lane->queue;
    return !lane->count && (queue->type != OBJECT_QUEUE || queue->id != lane->queue_id);
}

static struct lane *lane_of(struct object *queue) {
    struct lane *lane = __atomic_load_n(&queue->queue.lane, __ATOMIC_ACQUIRE);
    if (lane)
        return lane;
    pthread_mutex_lock(&lending);
    if (!lanes) /* registered after the driver's own handlers, so it runs before them */
        atexit(command_events_collect_last);
    for (lane = lanes; lane && !is_spare(lane) && lane->queue != queue;)
        lane = lane->next;
    if (!lane && (lane = calloc(1, sizeof *lane))) {
        pthread_mutex_init(&lane->lock, NULL);
        lane->next = lanes;
        lanes = lane;
    }
    if (lane) {
        lane->queue = queue;
        lane->queue_id = queue->id;
    }
    __atomic_store_n(&queue->queue.lane, lane, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lending);
    return lane;
}

static bool finish(const struct waiting *waiting) {
    struct timing timing;
    if (!timing_read(layer.cl, &waiting->command, &waiting->device->device.clock, &timing))
        return false;
    channel_send(RECORD_TIMING, &timing, sizeof timing);
    if (waiting->shown)
        waiting->shown->event.held--;
    layer.cl->clReleaseEvent(waiting->command.event);
    return true;
}

static void collect(struct lane *lane) {
    if (!lane->count || thread.in_early_callback || atomic_flag_test_and_set(&lane->collecting))
        return;
    pthread_mutex_lock(&lane->lock);
    buffer_append(&lane->taken, lane->incoming.data, lane->incoming.size);
    lane->incoming.size = 0;
    pthread_mutex_unlock(&lane->lock);
    struct waiting *all = BUFFER_ITEMS(&lane->taken, struct waiting);
    size_t count = BUFFER_COUNT(&lane->taken, struct waiting), ended = 0;
    for (size_t i = lane->first; i < count && i - lane->first < MOST_LOOKED_PAST; i++) {
        if (finish(&all[i])) {
            all[i] = all[lane->first++];
            ended++;
        } else if (!all[i].out_of_order) {
            break;
        }
    }
    if (lane->first > count / 2) {
        lane->taken.size = (count - lane->first) * sizeof *all;
        memmove(all, all + lane->first, lane->taken.size);
        lane->first = 0;
    }
    lane->count -= ended;
    atomic_flag_clear(&lane->collecting);
}

void command_events_collect(void) {
    for (struct lane *lane = lanes; lane; lane = lane->next)
        collect(lane);
}

void command_events_collect_last(void) {
    if (thread.inside || layer.phase != PHASE_RECORDING)
        return;
    thread.inside = true;
    command_events_collect();
    thread.inside = false;
}

void command_events_collect_old(int64_t now) {
    for (struct lane *lane = lanes; lane; lane = lane->next)
        if (now - lane->busy_since > OLD_NS)
            collect(lane);
}

bool command_events_any(void) {
    const struct lane *lane = lanes;
    while (lane && !lane->count)
        lane = lane->next;
    return lane;
}

void command_events_flush(void) {
    for (const struct lane *lane = lanes; lane; lane = lane->next)
        if (lane->count && lane->queue->id == lane->queue_id && lane->queue->references > 0)
            layer.cl->clFlush(lane->queue->handle);
}

void command_events_wait_for(struct invocation *invocation, cl_event event) {
    uint64_t *count = invocation_length(invocation, ROLE_WAIT_LIST);
    const cl_event *given = invocation_pointer(invocation, ROLE_WAIT_LIST);
    bool well_formed =
        !*count == !given && call_input(&invocation->call, ROLE_WAIT_LIST)->tag != VALUE_OPAQUE;
    cl_event *list = well_formed ? invocation_alloc(invocation, (*count + 1) * sizeof *list) : NULL;
    buffer_append(&invocation->ahead, &event, sizeof event);
    if (!list)
        return;
    for (size_t i = 0; given && i < *count; i++)
        list[i] = given[i];
    list[(*count)++] = event;
    invocation_set(invocation, ROLE_WAIT_LIST, (uintptr_t)list);
}

static bool timed(const struct invocation *invocation) {
    return (!layer_wants(OPTION_NO_DEVICE_TIMING) || layer_wants(OPTION_KEEP_LAST)) && invocation->queue &&
           invocation->queue->queue.device && layer.phase == PHASE_RECORDING;
}

void command_events_before(struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;
    /* clEnqueueMarker must be given an event. */
    if (function->positions[ROLE_EVENT] && !invocation_word(invocation, ROLE_EVENT) &&
        function->id != API_clEnqueueMarker && (invocation->needs_event || timed(invocation)))
        invocation_set(invocation, ROLE_EVENT, (uintptr_t)&invocation->event);
}

void command_events_enqueued(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    for (size_t i = 0; i < BUFFER_COUNT(&invocation->ahead, cl_event); i++)
        layer.cl->clReleaseEvent(BUFFER_ITEMS(&invocation->ahead, cl_event)[i]);
    free(invocation->ahead.data);
    if (!call_succeeded(call)) {
        /* A blocking call whose dependency failed may have made its event all the same. */
        if (invocation->event && call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            layer.cl->clReleaseEvent(invocation->event);
        invocation->event = NULL;
    } else if (call_has(call, ROLE_EVENT)) {
        invocation->event = *(cl_event *)invocation_pointer(invocation, ROLE_EVENT);
        struct object *event = handles_add(invocation->event, OBJECT_EVENT, call->id);
        if (event)
            event->event.queue = invocation->queue;
    }
}

void command_events_after(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    bool shown = call_has(call, ROLE_EVENT);
    struct lane *lane = invocation->event && timed(invocation) ? lane_of(invocation->queue) : NULL;
    if (!lane) {
        if (invocation->event && !shown)
            layer.cl->clReleaseEvent(invocation->event);
        return;
    }
    if (shown)
        command_events_hold(invocation->event);
    struct waiting waiting = {{invocation->event, call->id, call->start, call->end},
                              invocation->queue->queue.device,
                              shown ? handles_find(invocation->event, OBJECT_EVENT) : NULL,
                              invocation->queue->queue.out_of_order};
    pthread_mutex_lock(&lane->lock);
    buffer_append(&lane->incoming, &waiting, sizeof waiting);
    size_t count = ++lane->count;
    pthread_mutex_unlock(&lane->lock);
    if (count == 1)
        lane->busy_since = call->end;
    if (count % COLLECT_EVERY == 0)
        collect(lane);
}

/* A hidden event may have the address of one that the program has released; that object's count is never
 * read. */
static void count_held(cl_event event, int change) {
    struct object *object = handles_find(event, OBJECT_EVENT);
    if (object)
        object->event.held += change;
}

void command_events_hold(cl_event event) {
    layer.cl->clRetainEvent(event);
    count_held(event, 1);
}

void command_events_let_go(cl_event event) {
    count_held(event, -1);
    layer.cl->clReleaseEvent(event);
}

void command_events_forget(void) {
    lanes = NULL;
    pthread_mutex_init(&lending, NULL);
}
