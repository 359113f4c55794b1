#include "layer/capture/host_copies.h"

#include "layer/capture/payloads.h"
#include "layer/capture/readable.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

enum { SLOT_BITS = 12 };

/* Losing an entry can only hide waste. */
static _Atomic uint64_t used[1 << SLOT_BITS];

static uint64_t key_of(const struct region *region, const char *base) {
    return ((uintptr_t)base + region->offset + (region_size(region) << 40)) * 0x9E3779B97F4A7C15u;
}

static _Atomic uint64_t *slot_of(uint64_t key) {
    return &used[key >> (64 - SLOT_BITS)];
}

void host_copies_store_addresses(uint64_t call, const void *source, const void *destination) {
    if (source || destination)
        CHANNEL_NOTE(NOTE_HOST_ADDRESS, value_number(call), value_id((uintptr_t)source),
                     value_id((uintptr_t)destination));
}

void host_copies_note(const struct region *region, const char *base) {
    uint64_t key = key_of(region, base);
    atomic_store_explicit(slot_of(key), key, memory_order_relaxed);
}

void host_copies_check(uint64_t call, const struct region *region, const char *base) {
    uint64_t key = key_of(region, base);
    if (atomic_load_explicit(slot_of(key), memory_order_relaxed) != key || !layer_takes_data() ||
        !readable_ends(region, base))
        return;
    struct taking taking;
    payloads_begin(&taking, region, base, false);
    const struct hash *hashes = payloads_hashes(&taking);
    if (hashes) {
        struct hash held = hash_bytes(hashes, chunk_count(region_size(region)) * sizeof *hashes);
        CHANNEL_NOTE(NOTE_HOST_HELD, value_number(call), value_number(held.low), value_number(held.high));
    }
    payloads_end(&taking, NULL);
}

void host_copies_forget(void) {
    for (size_t i = 0; i < COUNT_OF(used); i++)
        used[i] = 0;
}
