#include "layer/pending.h"

#include "layer/channel.h"
#include "layer/commands.h"
#include "layer/payloads.h"
#include "layer/probe.h"
#include "layer/shared.h"

#include <stdlib.h>

enum progress { WAITING, TAKING, DONE };

/* An item stays in the list while any thread has it pinned, so that the list can be walked across driver
 * calls. */
struct item {
    struct pending what;
    struct item *next, **link;
    enum progress progress;
    int pins;
    _Atomic bool contested;
};

static struct list {
    pthread_mutex_t lock;
    pthread_cond_t taken;
    struct item *first, **last;
    _Atomic size_t count;
} list = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, &list.first, 0};

void pending_add(const struct pending *pending) {
    struct item *item = calloc(1, sizeof *item);
    if (!item) {
        channel_gap(pending->data.call, "there was no memory to record its bytes");
        return;
    }
    item->what = *pending;
    commands_hold(pending->event);
    pthread_mutex_lock(&list.lock);
    item->link = list.last;
    *list.last = item;
    list.last = &item->next;
    list.count++;
    pthread_mutex_unlock(&list.lock);
}

/* Unpins `item`, and returns the next one, pinned. Starts the walk if given NULL. */
static struct item *advance(struct item *item) {
    if (!item && !list.count)
        return NULL;
    pthread_mutex_lock(&list.lock);
    struct item *next = item ? item->next : list.first;
    if (next)
        next->pins++;
    bool remove = item && !--item->pins && item->progress == DONE;
    if (remove) {
        *item->link = next;
        *(next ? &next->link : &list.last) = item->link;
        list.count--;
    }
    pthread_mutex_unlock(&list.lock);
    if (remove) {
        commands_let_go(item->what.event);
        if (item->what.private)
            free((void *)item->what.base);
        free(item);
    }
    return next;
}

/* Moves a waiting item on to `progress` and returns true, or waits until another thread has taken it. Taking
 * calls no driver, so the wait ends. */
static bool claim(struct item *item, enum progress progress) {
    pthread_mutex_lock(&list.lock);
    while (item->progress == TAKING)
        pthread_cond_wait(&list.taken, &list.lock);
    bool claimed = item->progress == WAITING;
    if (claimed)
        item->progress = progress;
    pthread_mutex_unlock(&list.lock);
    return claimed;
}

static cl_int status_of(const struct item *item) {
    cl_int status = CL_INVALID_EVENT;
    layer.cl->clGetEventInfo(item->what.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                             NULL);
    return status;
}

static void take(const struct pending *what, cl_int status) {
    if (what->shared)
        shared_ended(what->shared, what->data.memory, what->data.call);
    else if (status == CL_COMPLETE && what->data.call && layer_takes_data() &&
             (what->private || probe_mapped(what->base + what->region.offset, region_span(&what->region))))
        payloads_take(what->data, &what->region, what->base);
}

void pending_settle(void) {
    for (struct item *item = advance(NULL); item; item = advance(item)) {
        cl_int status = status_of(item);
        if (status > CL_COMPLETE || !claim(item, TAKING))
            continue;
        take(&item->what, status);
        pthread_mutex_lock(&list.lock);
        item->progress = DONE;
        pthread_cond_broadcast(&list.taken);
        pthread_mutex_unlock(&list.lock);
    }
}

static bool overlaps(const struct item *item, const struct region *region, const void *base) {
    return !item->what.private && !item->what.shared &&
           region_overlaps(&item->what.region, (uintptr_t)item->what.base, region, (uintptr_t)base);
}

bool pending_writes(const struct region *region, const void *base) {
    if (!list.count)
        return false;
    pthread_mutex_lock(&list.lock);
    const struct item *item = list.first;
    while (item && (item->progress == DONE || !overlaps(item, region, base)))
        item = item->next;
    pthread_mutex_unlock(&list.lock);
    return item;
}

bool pending_next_contested(const struct region *region, const void *base, struct pending *out) {
    bool found = false;
    for (struct item *item = advance(NULL); item; item = advance(item)) {
        if (found || !overlaps(item, region, base) || !claim(item, WAITING) ||
            atomic_exchange(&item->contested, true))
            continue;
        found = true;
        *out = item->what;
        commands_hold(out->event);
    }
    return found;
}

bool pending_cancel(uint64_t call) {
    bool found = false;
    for (struct item *item = advance(NULL); item; item = advance(item))
        found |= call && item->what.data.call == call && !item->what.private && !item->what.shared &&
                 claim(item, DONE);
    return found;
}

bool pending_started(const struct object *allocation) {
    bool started = false;
    for (struct item *item = advance(NULL); item; item = advance(item))
        started |= item->what.shared == allocation && status_of(item) <= CL_RUNNING;
    return started;
}

void pending_forget(void) {
    list = (struct list){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, &list.first, 0};
}
