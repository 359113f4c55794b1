/* Hashes of a range of the program's memory, to tell later which part of it has changed. No byte is kept. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fingerprint {
    const char *base;
    uint64_t size, block, stride; /* a block is hashed every `stride` bytes */
    size_t count;
    uint64_t hashes[];
};

/* From malloc, with about `blocks` hashes; or NULL. The memory must be readable. Of a large range it covers
 * only a sample, unless the recording has watch_host_memory. */
struct fingerprint *fingerprint_take(const void *base, uint64_t size, size_t blocks);

/* Where the blocks that differ begin, and how far they reach. No bytes means no change. */
struct change_found {
    uint64_t offset, bytes;
    bool is_unknown, is_gone; /* the memory could not be read; because it is not there */
};

/* Compares the blocks that meet [from, to) with the memory, and brings them up to date. It is safe on memory
 * that has been freed. */
struct change_found fingerprint_renew(struct fingerprint *fingerprint, uint64_t from, uint64_t to);

/* Copies from memory that may have been freed. */
bool fingerprint_peek(const void *address, void *to, size_t size);
