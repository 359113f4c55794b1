#include "layer/capture/fine_grained.h"

#include "core/base/ranges.h"
#include "layer/capture/allocations.h"
#include "layer/capture/payloads.h"
#include "layer/capture/pending_reads.h"
#include "layer/transport/channel.h"

#include <inttypes.h>
#include <stdlib.h>

struct fine_grained {
    struct range found; /* its place among those that are pointed to; first, so that this has its address */
    size_t writers;     /* commands that may write it and have not been seen to end */
    bool device_wrote;  /* one has ended since the hashes were taken */
    bool warned;
    struct object *pointed_to; /* the allocation, once a pointer to it was found */
    struct hash hashes[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic size_t live;
static struct ranges pointed_to;
static uint64_t found_so_far;

bool fine_grained_any(void) {
    return live && layer_takes_data();
}

void fine_grained_created(struct object *allocation) {
    size_t count = chunk_count(allocation->memory.shape.size);
    allocation->memory.fine_grained = calloc(1, sizeof(struct fine_grained) + count * sizeof(struct hash));
    live += allocation->memory.fine_grained != NULL;
}

void fine_grained_freed(struct object *allocation) {
    pthread_mutex_lock(&lock);
    live -= allocation->memory.fine_grained != NULL;
    if (allocation->memory.fine_grained)
        ranges_remove(&pointed_to, &allocation->memory.fine_grained->found);
    free(allocation->memory.fine_grained);
    allocation->memory.fine_grained = NULL;
    pthread_mutex_unlock(&lock);
}

/* The caller holds the lock. */
static void find_pointers(const char *bytes, size_t size) {
    struct object *last = NULL;
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        uintptr_t word;
        memcpy(&word, bytes + at, sizeof word);
        if (word < 1 << 20 || word >> 48 ||
            (last && word - (uintptr_t)last->handle < last->memory.shape.size))
            continue;
        struct fine_grained *shared =
            (last = allocations_find((void *)word)) ? last->memory.fine_grained : NULL;
        if (shared && !shared->pointed_to) {
            shared->pointed_to = last;
            shared->found.start = found_so_far++;
            shared->found.end = found_so_far;
            ranges_add(&pointed_to, &shared->found);
        }
    }
}

void fine_grained_find_pointers(const void *bytes, size_t size) {
    pthread_mutex_lock(&lock);
    find_pointers(bytes, size);
    pthread_mutex_unlock(&lock);
}

/* Stores each run of changed chunks. The caller holds the lock. */
static void store_changes(struct invocation *invocation, const struct object *allocation) {
    struct fine_grained *shared = allocation->memory.fine_grained;
    const char *base = allocation->handle;
    uint64_t size = allocation->memory.shape.size;
    struct region whole = region_linear(0, 0, size);
    struct taking taking;
    payloads_begin(&taking, &whole, base, false);
    const struct hash *now = payloads_hashes(&taking);
    for (size_t first = 0, last; now && first < chunk_count(size); first = last + 1) {
        for (last = first; last < chunk_count(size) && !hash_equal(now[last], shared->hashes[last]); last++)
            shared->hashes[last] = now[last];
        if (last == first)
            continue;
        uint64_t offset = first * CHUNK_SIZE, end = last * CHUNK_SIZE < size ? last * CHUNK_SIZE : size;
        struct region run = region_linear(0, offset, end - offset);
        payloads_take((struct data){invocation->call.id, DATA_STORE, invocation->stores++, allocation->id,
                                    offset, 0, 0},
                      &run, base);
        find_pointers(base + offset, end - offset);
    }
    payloads_end(&taking, NULL);
}

static struct object *allocation_of(struct object *memory) {
    return memory && memory->type == OBJECT_MEMORY && fine_grained_any() ? memory->memory.allocation : NULL;
}

void fine_grained_before_use(struct invocation *invocation, struct object *memory) {
    struct object *allocation = allocation_of(memory);
    if (!allocation)
        return;
    const struct memory *shape = &allocation->memory.shape;
    struct region whole = region_linear(0, 0, shape->size);
    if (pending_reads_writes(&whole, allocation->handle))
        pending_reads_settle();
    bool being_read_into = pending_reads_writes(&whole, allocation->handle);
    pthread_mutex_lock(&lock);
    struct fine_grained *shared = allocation->memory.fine_grained;
    if (shared && !shared->writers)
        store_changes(invocation, allocation);
    bool atomics = (shape->flags & CL_MEM_SVM_ATOMICS) && invocation->call.function->operation == OP_LAUNCH;
    if (shared && !shared->warned && (shared->warned = atomics || being_read_into))
        channel_gap(invocation->call.id, "%s %s", memory_name(shape->kind, shape->id).text,
                    atomics ? "allows atomics, with which the host can take part in a running kernel"
                            : "is used while a non-blocking read is still filling it");
    invocation->needs_event |= shared != NULL;
    pthread_mutex_unlock(&lock);
}

static void store_result(uint64_t call, const struct object *allocation) {
    struct fine_grained *shared = allocation->memory.fine_grained;
    struct region whole = region_linear(0, 0, allocation->memory.shape.size);
    struct taking taking;
    payloads_begin(&taking, &whole, allocation->handle, true);
    const struct hash *now = payloads_hashes(&taking);
    if (now)
        memcpy(shared->hashes, now, chunk_count(whole.width) * sizeof *now);
    payloads_end(
        &taking,
        &(struct data){.call = call, .role = DATA_SHARED, .index = allocation->id, .memory = allocation->id});
    shared->device_wrote = false;
}

static void writer_ended(const struct pending_read *writer) {
    struct object *allocation = writer->allocation;
    struct invocation news;
    if (!invocation_begin_pseudo(&news, API_completed, (struct value[]){value_number(writer->data.call)}))
        return;
    pthread_mutex_lock(&lock);
    bool is_same = allocation->type == OBJECT_MEMORY && allocation->id == writer->data.memory;
    struct fine_grained *shared = is_same ? allocation->memory.fine_grained : NULL;
    if (shared)
        shared->device_wrote = true;
    if (shared && !--shared->writers)
        store_result(news.call.id, allocation);
    pthread_mutex_unlock(&lock);
    invocation_end_pseudo(&news);
}

void fine_grained_written_by(const struct invocation *invocation, struct object *memory) {
    struct object *allocation = invocation->event ? allocation_of(memory) : NULL;
    if (!allocation)
        return;
    pthread_mutex_lock(&lock);
    struct fine_grained *shared = allocation->memory.fine_grained;
    if (shared)
        shared->writers++;
    pthread_mutex_unlock(&lock);
    if (shared)
        pending_reads_add(invocation, &(struct pending_read){
                                          .event = invocation->event,
                                          .data = {.call = invocation->call.id, .memory = allocation->id},
                                          .region = region_linear(0, 0, allocation->memory.shape.size),
                                          .base = allocation->handle,
                                          .allocation = allocation,
                                          .ended = writer_ended});
}

void fine_grained_before_release(struct invocation *invocation) {
    struct buffer all = {0};
    if (fine_grained_any())
        allocations_list(&all);
    for (size_t i = 0; i < BUFFER_COUNT(&all, struct object *); i++) {
        struct object *allocation = BUFFER_ITEMS(&all, struct object *)[i];
        bool started = pending_reads_started(allocation);
        pthread_mutex_lock(&lock);
        if (allocation->memory.fine_grained && !started && !allocation->memory.fine_grained->device_wrote)
            store_changes(invocation, allocation);
        pthread_mutex_unlock(&lock);
    }
    buffer_free(&all);
}

struct object *fine_grained_next_pointed_to(uint64_t *cursor) {
    pthread_mutex_lock(&lock);
    const struct fine_grained *shared =
        (struct fine_grained *)ranges_next(&pointed_to, *cursor, UINT64_MAX, NULL);
    struct object *allocation = shared ? shared->pointed_to : NULL;
    if (shared)
        *cursor = shared->found.end;
    pthread_mutex_unlock(&lock);
    return allocation;
}

bool fine_grained_busy_at(const void *address) {
    const struct object *allocation = fine_grained_any() ? allocations_find(address) : NULL;
    if (!allocation)
        return false;
    pthread_mutex_lock(&lock);
    bool busy = allocation->memory.fine_grained && allocation->memory.fine_grained->writers;
    pthread_mutex_unlock(&lock);
    return busy;
}

void fine_grained_forget_contents(const struct object *allocation) {
    pthread_mutex_lock(&lock);
    memset(allocation->memory.fine_grained->hashes, 0,
           chunk_count(allocation->memory.shape.size) * sizeof(struct hash));
    pthread_mutex_unlock(&lock);
}

void fine_grained_forget(void) {
    pthread_mutex_init(&lock, NULL);
    live = 0;
    pointed_to = (struct ranges){0};
}
