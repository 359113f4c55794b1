#include "layer/capture/pending_reads.h"

#include "core/base/ranges.h"
#include "core/base/table.h"
#include "layer/capture/command_events.h"
#include "layer/capture/payloads.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"

#include <stdlib.h>

enum progress { WAITING, TAKING, DONE };

/* What one thread enqueues on an in-order queue ends in that order, so those items form a chain, and only the
 * first of each chain is in the list. An item lives while any thread has it pinned, so that a walk can go on
 * across driver calls. */
struct item {
    struct range range; /* first, so that the item has its address */
    struct pending_read what;
    struct item *next, **link;
    struct item *ahead, *behind;
    uint64_t chain, call;
    enum progress progress;
    int pins;
    _Atomic bool contested;
};

static struct list {
    pthread_mutex_t lock;
    pthread_cond_t taken;
    struct item *first, **last;
    _Atomic size_t count;
    struct table chain_ends;
    struct ranges written, allocations; /* the program's memory, and fine-grained allocations */
} list = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .last = &list.first};

static struct ranges *index_of(const struct item *item) {
    return item->what.allocation ? &list.allocations : &list.written;
}

static struct range range_of(const struct region *region, const void *base) {
    uint64_t start = (uintptr_t)base + region->offset;
    return (struct range){.start = start, .end = start + region_span(region)};
}

/* The caller holds the lock. */
static void enlist(struct item *item, struct item **link) {
    item->link = link;
    item->next = *link;
    *(item->next ? &item->next->link : &list.last) = &item->next;
    *link = item;
}

void pending_reads_add(const struct invocation *invocation, const struct pending_read *pending) {
    const struct object *queue = invocation->queue;
    struct item *item = malloc(sizeof *item);
    if (!item)
        return;
    *item = (struct item){range_of(&pending->region, pending->base), *pending,
                          .chain = queue && !queue->queue.out_of_order ? queue->id << 32 | thread.number : 0,
                          .call = invocation->call.id};
    command_events_hold(pending->event);
    pthread_mutex_lock(&list.lock);
    /* A callback that ran inside this call may have added a later one. */
    struct item *ahead = table_get(&list.chain_ends, item->chain);
    bool chained = (!ahead || ahead->call <= item->call) && table_put(&list.chain_ends, item->chain, item);
    if (!chained)
        item->chain = 0;
    if (chained && (item->ahead = ahead))
        ahead->behind = item;
    else
        enlist(item, list.last);
    if (!pending->private)
        ranges_add(index_of(item), &item->range);
    list.count++;
    pthread_mutex_unlock(&list.lock);
}

/* The caller holds the lock, and a pin. */
static void set_done(struct item *item) {
    item->progress = DONE;
    ranges_remove(index_of(item), &item->range);
    if (item->behind)
        item->behind->ahead = item->ahead;
    else if (!item->ahead || !table_put(&list.chain_ends, item->chain, item->ahead))
        table_remove(&list.chain_ends, item->chain);
    if (item->ahead)
        item->ahead->behind = item->behind;
    else if (item->behind)
        enlist(item->behind, &item->next);
}

/* Moves a pin from one item to another, either of which may be NULL, and releases the lock. */
static struct item *move_pin(struct item *item, struct item *next) {
    if (next)
        next->pins++;
    bool remove = item && !--item->pins && item->progress == DONE;
    if (remove && item->link) {
        *item->link = item->next;
        *(item->next ? &item->next->link : &list.last) = item->link;
    }
    list.count -= remove;
    pthread_mutex_unlock(&list.lock);
    if (remove) {
        command_events_let_go(item->what.event);
        if (item->what.private)
            free((void *)item->what.base);
        free(item);
    }
    return next;
}

/* Unpins `item`, and returns the next one in the list, pinned. Starts the walk if given NULL. */
static struct item *next_listed(struct item *item) {
    if (!item && !list.count)
        return NULL;
    pthread_mutex_lock(&list.lock);
    return move_pin(item, item ? item->next : list.first);
}

/* The same for the items of an index that share a byte with the region. */
static struct item *next_in(const struct ranges *index, const struct region *region, const void *base,
                            struct item *item) {
    if (!item && !list.count)
        return NULL;
    struct range span = range_of(region, base);
    struct item *next = item;
    pthread_mutex_lock(&list.lock);
    do
        next = (struct item *)ranges_next(index, span.start, span.end, (struct range *)next);
    while (next && !region_overlaps(&next->what.region, (uintptr_t)next->what.base, region, (uintptr_t)base));
    return move_pin(item, next);
}

/* Ends a walk. Returns whether it was at an item. */
static bool stop_at(struct item *item) {
    if (!item)
        return false;
    pthread_mutex_lock(&list.lock);
    move_pin(item, NULL);
    return true;
}

/* Moves a waiting item on to `progress` and returns true, or waits until another thread has taken it. Taking
 * calls no driver, so the wait ends. */
static bool claim(struct item *item, enum progress progress) {
    pthread_mutex_lock(&list.lock);
    while (item->progress == TAKING)
        pthread_cond_wait(&list.taken, &list.lock);
    bool claimed = item->progress == WAITING;
    if (claimed && (item->progress = progress) == DONE)
        set_done(item);
    pthread_mutex_unlock(&list.lock);
    return claimed;
}

static cl_int status_of(const struct item *item) {
    cl_int status = CL_INVALID_EVENT;
    layer.cl->clGetEventInfo(item->what.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                             NULL);
    return status;
}

static void take(const struct pending_read *what, cl_int status) {
    if (what->ended)
        what->ended(what);
    else if (status == CL_COMPLETE && what->data.call && layer_takes_data() &&
             (what->private ||
              readable_still_mapped(what->base + what->region.offset, region_span(&what->region))))
        payloads_take(what->data, &what->region, what->base);
}

void pending_reads_take_implied(const struct object *event, bool ended) {
    if (!event || !event->event.queue || !list.count)
        return;
    pthread_mutex_lock(&list.lock);
    for (struct item *first = list.first; first; first = first->next) {
        for (struct item *item = first; item && first->progress != DONE; item = item->behind) {
            bool implied = item->call == event->id
                               ? ended
                               : item->call < event->id && item->chain >> 32 == event->event.queue->id;
            if (!implied || item->progress != WAITING || item->what.allocation || item->what.private)
                continue;
            take(&item->what, CL_COMPLETE);
            item->what.data.call = 0;
        }
    }
    pthread_mutex_unlock(&list.lock);
}

void pending_reads_settle(void) {
    if (thread.in_early_callback)
        return;
    for (struct item *item = next_listed(NULL); item; item = next_listed(item)) {
        cl_int status = status_of(item);
        if (status > CL_COMPLETE || !claim(item, TAKING))
            continue;
        take(&item->what, status);
        pthread_mutex_lock(&list.lock);
        set_done(item);
        pthread_cond_broadcast(&list.taken);
        pthread_mutex_unlock(&list.lock);
    }
}

void pending_reads_settle_from_outside(void) {
    bool was_inside = thread.inside;
    thread.inside = true;
    pending_reads_settle();
    thread.inside = was_inside;
}

bool pending_reads_writes(const struct region *region, const void *base) {
    return stop_at(next_in(&list.written, region, base, NULL));
}

bool pending_reads_next_contested(const struct region *region, const void *base, struct pending_read *out) {
    struct item *item = NULL;
    while ((item = next_in(&list.written, region, base, item)) &&
           (!claim(item, WAITING) || atomic_exchange(&item->contested, true)))
        continue;
    if (item) {
        *out = item->what;
        command_events_hold(out->event);
    }
    return stop_at(item);
}

bool pending_reads_cancel(uint64_t call, const struct region *region, const void *base) {
    struct item *item = NULL;
    while (call && (item = next_in(&list.written, region, base, item)) &&
           (item->what.data.call != call || !claim(item, DONE)))
        continue;
    return stop_at(item);
}

bool pending_reads_started(const struct object *allocation) {
    struct region first_byte = region_linear(0, 0, 1);
    struct item *item = NULL;
    while ((item = next_in(&list.allocations, &first_byte, allocation->handle, item)) &&
           (thread.in_early_callback || status_of(item) > CL_RUNNING))
        continue;
    return stop_at(item);
}

bool pending_reads_any(void) {
    return list.count;
}

void pending_reads_forget(void) {
    list = (struct list){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .last = &list.first};
}
