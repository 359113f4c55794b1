#include "layer/capture/payloads.h"

#include "layer/capture/host_mirrors.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"
#include "layer/transport/live_model.h"

#include <stdlib.h>
#include <sys/mman.h>

/* The chunks that were sent. A lost entry only means that a chunk is sent again, and one that racing threads
 * have torn matches no chunk. */
static _Alignas(65536) struct sent { _Atomic uint64_t low, high; } sent[1 << 16];

static struct sent *entry_for(struct hash hash) {
    return &sent[hash.low % COUNT_OF(sent)];
}

static struct hash send_if_new(const void *bytes, size_t size, struct hash hash) {
    if (entry_for(hash)->low == hash.low && entry_for(hash)->high == hash.high)
        return hash;
    hash = channel_send_chunk(bytes, size);
    atomic_store_explicit(&entry_for(hash)->low, hash.low, memory_order_release);
    atomic_store_explicit(&entry_for(hash)->high, hash.high, memory_order_release);
    return hash;
}

static void take_chunk(struct loop *loop, size_t index) {
    struct taking *taking = (struct taking *)loop;
    size_t size = chunk_size(region_size(&taking->region), index);
    void *scratch = NULL;
    if (!region_is_linear(&taking->region) && !(scratch = malloc(size))) {
        taking->failed = true;
        return;
    }
    const void *bytes = region_chunk(&taking->region, taking->base, index, scratch);
    struct hash hash = hash_bytes(bytes, size);
    ((struct hash *)(taking->record + 1))[index] = taking->sends ? send_if_new(bytes, size, hash) : hash;
    free(scratch);
}

void payloads_begin(struct taking *taking, const struct region *region, const void *base, bool sends) {
    size_t count = chunk_count(region_size(region));
    *taking = (struct taking){.region = *region, .base = base, .sends = sends};
    taking->record = malloc(sizeof *taking->record + count * sizeof(struct hash));
    taking->failed = !taking->record;
    taking->loop.body = take_chunk;
    taking->loop.count = taking->record ? count : 0;
    parallel_loop_start(&taking->loop);
}

const struct hash *payloads_hashes(struct taking *taking) {
    parallel_loop_finish(&taking->loop);
    return taking->failed ? NULL : (const struct hash *)(taking->record + 1);
}

void payloads_end(struct taking *taking, const struct data *data) {
    if (!data)
        taking->loop.next = taking->loop.count;
    bool whole = payloads_hashes(taking);
    size_t size = sizeof *data + taking->loop.count * sizeof(struct hash);
    if (data && whole) {
        *taking->record = *data;
        taking->record->size = region_size(&taking->region);
        if (layer_wants(OPTION_WATCH_HOST_MEMORY) && data->memory &&
            (data->role == DATA_INPUT || data->role == DATA_RESULT) &&
            data->address == (uintptr_t)taking->base + taking->region.offset)
            host_mirrors_transferred(data, &taking->region, taking->base);
        if (taking->sends)
            channel_send(RECORD_DATA, taking->record, size);
        else
            live_model_feed(RECORD_DATA, 0, taking->record, size);
    }
    free(taking->record);
    taking->record = NULL;
}

void payloads_take(struct data data, const struct region *region, const void *base) {
    struct taking taking;
    if (!readable_ends(region, base)) {
        channel_gap(data.call, "its bytes are in memory that the host cannot read");
        return;
    }
    payloads_begin(&taking, region, base, true);
    payloads_end(&taking, &data);
}

void payloads_forget_sent(void) {
    if (madvise(sent, sizeof sent, MADV_DONTNEED) !=
        0) /* zeroes it without touching each page, unless it is locked */
        memset(sent, 0, sizeof sent);
}

void payloads_forget(void) {
    payloads_forget_sent();
    parallel_loop_forget();
}
