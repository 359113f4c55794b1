#include "layer/capture/host_pointers.h"

#include "core/base/ranges.h"
#include "core/base/table.h"
#include "layer/capture/clock.h"
#include "layer/capture/fingerprints.h"
#include "layer/capture/pending_reads.h"
#include "layer/transport/channel.h"

#include <pthread.h>
#include <stdlib.h>

/* After its first checks, an object that is used often gets a twentieth of the time at most. */
enum { BLOCKS = 64, FREE_CHECKS = 256, REST = 20 };

struct watch {
    struct range range; /* first, so that the watch has its address */
    struct fingerprint *fingerprint;
    uint64_t memory, since, checks;
    int64_t next_check;
    bool is_known, is_on_device;
};

struct host_write {
    struct range range; /* first likewise */
    bool leaves_on_device, fetches;
};

static struct watches {
    pthread_mutex_t lock;
    struct table by_memory;
    struct ranges watched, written;
    _Atomic size_t count;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define EACH_WATCH(item, span)         \
    for (struct watch * (item) = NULL; \
         ((item) =                     \
              (struct watch *)ranges_next(&all.watched, (span).start, (span).end, (struct range *)(item)));)

static struct range range_of(const char *start, uint64_t size) {
    return (struct range){.start = (uintptr_t)start, .end = (uintptr_t)start + size};
}

void host_pointers_created(const struct invocation *invocation, const struct memory *memory, const char *host,
                           uint64_t size) {
    struct region whole = region_linear(0, 0, size);
    bool is_awaited = pending_reads_writes(&whole, host);
    struct fingerprint *fingerprint = is_awaited ? NULL : fingerprint_take(host, size, BLOCKS);
    pthread_mutex_lock(&all.lock);
    struct watch *watch = fingerprint ? table_add(&all.by_memory, memory->id, sizeof *watch) : NULL;
    if (watch) {
        *watch = (struct watch){range_of(host, size), fingerprint, memory->id, .since = invocation->call.id};
        watch->is_known = !ranges_next(&all.written, watch->range.start, watch->range.end, NULL);
        EACH_WATCH (other, watch->range)
            watch->is_on_device |= other->is_on_device;
        ranges_add(&all.watched, &watch->range);
        all.count++;
    } else {
        free(fingerprint);
    }
    pthread_mutex_unlock(&all.lock);
}

void host_pointers_released(const struct memory *memory) {
    if (!all.count)
        return;
    pthread_mutex_lock(&all.lock);
    struct watch *watch = table_remove(&all.by_memory, memory->id);
    if (watch) {
        ranges_remove(&all.watched, &watch->range);
        free(watch->fingerprint);
        free(watch);
        all.count--;
    }
    pthread_mutex_unlock(&all.lock);
}

bool host_pointers_any(void) {
    return all.count;
}

bool host_pointers_hold(const char *start, uint64_t size) {
    if (!all.count)
        return false;
    pthread_mutex_lock(&all.lock);
    bool found = ranges_next(&all.watched, (uintptr_t)start, (uintptr_t)start + size, NULL);
    pthread_mutex_unlock(&all.lock);
    return found;
}

/* Compares and hashes anew, unless the object has had its share of time. The caller holds the lock. */
static struct change_found renew(struct watch *watch) {
    int64_t start = clock_now();
    if (watch->is_on_device ||
        (++watch->checks > FREE_CHECKS && start < watch->next_check &&
         !layer_wants(OPTION_WATCH_HOST_MEMORY)) ||
        ranges_next(&all.written, watch->range.start, watch->range.end, NULL))
        return (struct change_found){0};
    struct change_found found = fingerprint_renew(watch->fingerprint, 0, UINT64_MAX);
    found.bytes = watch->is_known ? found.bytes : 0;
    watch->is_known = !found.is_unknown;
    watch->since = thread.call;
    watch->next_check = start + REST * (clock_now() - start);
    return found;
}

void host_pointers_check(const struct invocation *invocation, const struct memory *memory) {
    if (!all.count || !(memory->flags & CL_MEM_USE_HOST_PTR))
        return;
    pthread_mutex_lock(&all.lock);
    struct watch *watch = table_get(&all.by_memory, memory->root);
    uint64_t since = watch ? watch->since : 0;
    struct change_found found = watch ? renew(watch) : (struct change_found){0};
    pthread_mutex_unlock(&all.lock);
    if (found.bytes)
        CHANNEL_NOTE(NOTE_HOST_CHANGE, value_number(invocation->call.id), value_number(HOST_CHANGED_POINTER),
                     value_number(since), value_number(memory->root), value_number(found.offset),
                     value_number(found.bytes));
}

/* Takes the range from the watch of `memory`, unless that is NULL. */
static struct host_write *begin(const struct memory *memory, struct host_write wanted) {
    if (!all.count || (memory && !(memory->flags & CL_MEM_USE_HOST_PTR)))
        return NULL;
    pthread_mutex_lock(&all.lock);
    const struct watch *own = memory ? table_get(&all.by_memory, memory->root) : NULL;
    if (own)
        wanted.range = (struct range){.start = own->range.start, .end = own->range.end};
    struct host_write *write =
        ranges_next(&all.watched, wanted.range.start, wanted.range.end, NULL) ? malloc(sizeof *write) : NULL;
    EACH_WATCH (watch, wanted.range) {
        bool is_fetched = wanted.fetches && wanted.range.start <= watch->range.start &&
                          watch->range.end <= wanted.range.end;
        watch->is_known = false;
        watch->is_on_device = !write || wanted.leaves_on_device || (watch->is_on_device && !is_fetched);
    }
    if (write) {
        *write = wanted;
        ranges_add(&all.written, &write->range);
    }
    pthread_mutex_unlock(&all.lock);
    return write;
}

static void end(const struct pending_read *command) {
    struct host_write *write = command->context;
    pthread_mutex_lock(&all.lock);
    ranges_remove(&all.written, &write->range);
    EACH_WATCH (watch, write->range)
        renew(watch);
    pthread_mutex_unlock(&all.lock);
    free(write);
}

/* A write whose end cannot be seen never ends. */
static void end_with(const struct invocation *invocation, struct host_write *write) {
    struct pending_read command = {invocation->event, .private = true, .ended = end, .context = write};
    if (write && call_surely_blocks(&invocation->call))
        end(&command);
    else if (write && invocation->event)
        pending_reads_add(invocation, &command);
    if (write && invocation_word(invocation, ROLE_BLOCKING))
        pending_reads_settle();
}

void host_pointers_written(const struct invocation *invocation, const struct memory *memory) {
    const struct object *device = invocation->queue ? invocation->queue->queue.device : NULL;
    end_with(invocation,
             begin(memory, (struct host_write){.leaves_on_device = !device || !device->device.is_cpu}));
}

void host_pointers_written_at(const struct invocation *invocation, const char *start, uint64_t size) {
    end_with(invocation, begin(NULL, (struct host_write){range_of(start, size), .fetches = true}));
}

struct host_write *host_pointers_mapped(const struct memory *memory, bool is_whole) {
    return begin(memory, (struct host_write){.fetches = is_whole && memory->id == memory->root});
}

void host_pointers_unmapped(const struct invocation *invocation, struct host_write *map) {
    end_with(invocation, map);
}

void host_pointers_forget(void) {
    all = (struct watches){.lock = PTHREAD_MUTEX_INITIALIZER};
}
