#include "layer/capture/fingerprints.h"

#include "core/api/record.h"
#include "layer/state.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SMALLEST_BLOCK = 64, SAMPLES = 64 };

static uint64_t block_size(const struct fingerprint *fingerprint, size_t index) {
    return MIN(fingerprint->block, fingerprint->size - index * fingerprint->stride);
}

struct fingerprint *fingerprint_take(const void *base, uint64_t size, size_t blocks) {
    struct fingerprint shape = {base, size, .block = SMALLEST_BLOCK};
    while (shape.block * blocks < size && shape.block < CHUNK_SIZE)
        shape.block *= 2;
    shape.stride = shape.block;
    shape.count = (size + shape.block - 1) / shape.block;
    if (size > HOST_CHECKED_BYTES && !layer_wants(OPTION_WATCH_HOST_MEMORY)) {
        shape.block = HOST_CHECKED_BYTES / SAMPLES;
        shape.stride = (size - shape.block + SAMPLES - 2) / (SAMPLES - 1);
        shape.count = SAMPLES;
    }
    struct fingerprint *fingerprint = size ? malloc(sizeof shape + shape.count * sizeof *shape.hashes) : NULL;
    if (fingerprint)
        *fingerprint = shape;
    for (size_t i = 0; fingerprint && i < shape.count; i++)
        fingerprint->hashes[i] = hash_bytes(shape.base + i * shape.stride, block_size(&shape, i)).low;
    return fingerprint;
}

/* The kernel does the reading, so that memory which is gone gives an error and no signal. */
static bool gather(void *to, size_t size, const struct iovec *pieces, size_t count) {
    ssize_t copied = process_vm_readv(getpid(), &(struct iovec){to, size}, 1, pieces, count, 0);
    if (copied >= 0)
        errno = EFAULT;
    return copied == (ssize_t)size;
}

bool fingerprint_peek(const void *address, void *to, size_t size) {
    return gather(to, size, &(struct iovec){(void *)address, size}, 1);
}

/* Copies as many blocks from `first` on as fit in a chunk. Returns how many that is, or 0. */
static size_t copy_blocks(const struct fingerprint *fingerprint, size_t first, size_t end, char *to) {
    struct iovec pieces[SAMPLES];
    size_t count = MIN(end - first, CHUNK_SIZE / fingerprint->block), size = 0;
    bool is_whole = fingerprint->stride == fingerprint->block;
    for (size_t i = 0; i < count; size += block_size(fingerprint, first + i++))
        if (!is_whole)
            pieces[i] = (struct iovec){(void *)(fingerprint->base + (first + i) * fingerprint->stride),
                                       block_size(fingerprint, first + i)};
    if (is_whole)
        pieces[0] = (struct iovec){(void *)(fingerprint->base + first * fingerprint->stride), size};
    return gather(to, size, pieces, is_whole ? 1 : count) ? count : 0;
}

struct change_found fingerprint_renew(struct fingerprint *fingerprint, uint64_t from, uint64_t to) {
    char *copy = malloc(MIN(fingerprint->size, CHUNK_SIZE));
    struct change_found found = {.is_unknown = !copy};
    size_t end =
        MIN(fingerprint->count, (MIN(to, fingerprint->size) + fingerprint->stride - 1) / fingerprint->stride);
    for (size_t first = from / fingerprint->stride, count; copy && first < end; first += count) {
        if (!(count = copy_blocks(fingerprint, first, end, copy))) {
            found = (struct change_found){.is_gone = errno == EFAULT,
                                          .is_unknown = true}; /* a sandbox may refuse the call */
            break;
        }
        for (size_t i = first; i < first + count; i++) {
            uint64_t hash =
                hash_bytes(copy + (i - first) * fingerprint->block, block_size(fingerprint, i)).low;
            if (hash == fingerprint->hashes[i])
                continue;
            fingerprint->hashes[i] = hash;
            found.offset = found.bytes ? found.offset : i * fingerprint->stride;
            found.bytes = i * fingerprint->stride + block_size(fingerprint, i) - found.offset;
        }
    }
    free(copy);
    return found;
}
