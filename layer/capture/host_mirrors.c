#include "layer/capture/host_mirrors.h"

#include "core/base/ranges.h"
#include "core/base/table.h"
#include "layer/capture/fingerprints.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

#include <pthread.h>
#include <stdlib.h>

enum { BLOCKS = 512, MOST_SHARING = 16, STACK_BYTES = 8 << 20, PAGE_BITS = 12 };

/* The size that malloc keeps before a block, and the block's first word, where free() puts a link. */
struct head {
    uint64_t size, first;
};

struct mirror {
    struct range range; /* first, so that the mirror has its address */
    struct fingerprint *fingerprint;
    uint64_t memory, offset;
    uint64_t call, changed_at; /* its transfer, and the launch that last found it changed */
    struct head head;
    bool is_told; /* the trace has its state since that transfer */
};

static struct mirrors {
    pthread_mutex_t lock;
    struct table by_memory;
    struct ranges by_address;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void tell(const struct mirror *mirror, enum host_change what, struct change_found found) {
    CHANNEL_NOTE(NOTE_HOST_CHANGE, value_number(thread.call), value_number(what),
                 value_number(what == HOST_SENT_MIRROR ? mirror->changed_at : mirror->call),
                 value_number(mirror->memory), value_number(mirror->offset + found.offset),
                 value_number(found.bytes));
}

/* Frees it, once its object is gone. */
static void discard(struct mirror *mirror) {
    table_remove(&all.by_memory, mirror->memory);
    ranges_remove(&all.by_address, &mirror->range);
    free(mirror->fingerprint);
    free(mirror);
}

static void drop(struct mirror *mirror) {
    if (mirror && mirror->is_told)
        tell(mirror, HOST_LOST_MIRROR, (struct change_found){0});
    if (mirror)
        discard(mirror);
}

static struct head head_of(const struct mirror *mirror) {
    struct head head = {0};
    fingerprint_peek(mirror->fingerprint->base - sizeof head.size, &head, sizeof head);
    head.size &= ~(uint64_t)7;
    return head;
}

static bool is_address(uint64_t word) {
    return word >> 16 && word % 8 == 0 && fingerprint_peek((const void *)word, &word, sizeof word);
}

/* An array that has been freed, or whose function has returned, changes too. Signs of glibc's free() are a
 * new size, or a link to another free block, which it may have mixed with the link's own address. */
static bool looks_freed(const struct mirror *mirror) {
    uint64_t start = mirror->range.start, size = mirror->range.end - start,
             frame = (uintptr_t)__builtin_frame_address(0);
    struct head now = head_of(mirror);
    bool is_from_malloc =
        start % 16 == 0 && mirror->head.size >= size + 8 && mirror->head.size <= 2 * size + 4096;
    bool is_link = now.first == start >> PAGE_BITS || is_address(now.first) ||
                   is_address(now.first ^ start >> PAGE_BITS);
    return (start < thread.caller_frame && start + STACK_BYTES > frame) ||
           (is_from_malloc &&
            (now.size != mirror->head.size || (now.first != mirror->head.first && is_link)));
}

/* One array may be the mirror of several objects, as long as it holds the same bytes. Returns whether it
 * still is this one's. */
static bool survives_transfer(struct mirror *mirror, const struct data *data, struct range moved) {
    uint64_t from = moved.start > mirror->range.start ? moved.start - mirror->range.start : 0;
    struct change_found found = fingerprint_renew(mirror->fingerprint, from, moved.end - mirror->range.start);
    bool is_same = !found.bytes && !found.is_unknown;
    if (is_same && mirror->changed_at && data->role == DATA_INPUT)
        tell(mirror, HOST_SENT_MIRROR, found);
    if (mirror->memory != data->memory)
        return is_same && !mirror->changed_at;
    mirror->is_told &= !mirror->changed_at;
    mirror->changed_at = 0;
    mirror->call = data->call;
    mirror->head = head_of(mirror);
    return !found.is_unknown && moved.start - mirror->range.start == data->offset - mirror->offset &&
           moved.start >= mirror->range.start && moved.end <= mirror->range.end;
}

void host_mirrors_transferred(const struct data *data, const struct region *region, const char *base) {
    const char *start = base + region->offset;
    struct range moved = {.start = (uintptr_t)start, .end = (uintptr_t)start + region_span(region)};
    bool is_kept = false;
    size_t sharing = 0;
    pthread_mutex_lock(&all.lock);
    for (struct range *range = ranges_next(&all.by_address, moved.start, moved.end, NULL), *next; range;
         range = next) {
        struct mirror *mirror = (struct mirror *)range;
        next = ranges_next(&all.by_address, moved.start, moved.end, range);
        if (++sharing > MOST_SHARING || !survives_transfer(mirror, data, moved))
            drop(mirror);
        else
            is_kept |= mirror->memory == data->memory;
    }
    struct mirror *mirror = NULL;
    if (!is_kept)
        drop(table_get(&all.by_memory, data->memory));
    struct fingerprint *fingerprint =
        !is_kept && region_is_linear(region) ? fingerprint_take(start, region_size(region), BLOCKS) : NULL;
    if (fingerprint && (mirror = table_add(&all.by_memory, data->memory, sizeof *mirror))) {
        *mirror = (struct mirror){moved, fingerprint, data->memory, data->offset, .call = data->call};
        mirror->head = head_of(mirror);
        ranges_add(&all.by_address, &mirror->range);
    } else {
        free(fingerprint);
    }
    pthread_mutex_unlock(&all.lock);
}

static void check(uint64_t call, struct mirror *mirror) {
    if (!mirror)
        return;
    struct change_found found = fingerprint_renew(mirror->fingerprint, 0, UINT64_MAX);
    if (found.is_unknown || (found.bytes && looks_freed(mirror))) {
        drop(mirror);
        return;
    }
    if (found.bytes)
        mirror->changed_at = call;
    if (found.bytes || !mirror->is_told)
        tell(mirror, found.bytes ? HOST_CHANGED_MIRROR : HOST_SAME_MIRROR, found);
    mirror->is_told = true;
}

void host_mirrors_check(uint64_t call, const struct memory *memory) {
    pthread_mutex_lock(&all.lock);
    if (!(memory->flags & CL_MEM_USE_HOST_PTR)) {
        check(call, table_get(&all.by_memory, memory->id));
        check(call, memory->root != memory->id ? table_get(&all.by_memory, memory->root) : NULL);
    }
    pthread_mutex_unlock(&all.lock);
}

void host_mirrors_drop(uint64_t memory, bool is_released) {
    if (!layer_wants(OPTION_WATCH_HOST_MEMORY))
        return;
    pthread_mutex_lock(&all.lock);
    struct mirror *mirror = table_get(&all.by_memory, memory);
    if (mirror)
        (is_released ? discard : drop)(mirror);
    pthread_mutex_unlock(&all.lock);
}

void host_mirrors_drop_at(const char *start, uint64_t size) {
    if (!layer_wants(OPTION_WATCH_HOST_MEMORY))
        return;
    pthread_mutex_lock(&all.lock);
    for (struct range *range;
         (range = ranges_next(&all.by_address, (uintptr_t)start, (uintptr_t)start + size, NULL));)
        drop((struct mirror *)range);
    pthread_mutex_unlock(&all.lock);
}

void host_mirrors_forget(void) {
    all = (struct mirrors){.lock = PTHREAD_MUTEX_INITIALIZER};
}
