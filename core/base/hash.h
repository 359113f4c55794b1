/* Payloads are cut into chunks, each named by its XXH3-128 hash. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CHUNK_SIZE ((size_t)64 << 10)

struct hash {
    uint64_t low, high;
};

/* Uses the widest vector instructions that the processor has. */
struct hash hash_bytes(const void *bytes, size_t size);

static inline bool hash_equal(struct hash a, struct hash b) {
    return a.low == b.low && a.high == b.high;
}

static inline size_t chunk_count(uint64_t size) {
    return size / CHUNK_SIZE + (size % CHUNK_SIZE != 0);
}

/* The size of one chunk of a payload: the last may be short. */
static inline size_t chunk_size(uint64_t size, size_t index) {
    uint64_t left = size - index * CHUNK_SIZE;
    return left < CHUNK_SIZE ? left : CHUNK_SIZE;
}
