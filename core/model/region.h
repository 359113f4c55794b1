/* Which bytes a transfer touches, in an object or on the host. */
#pragma once

#include "core/base/hash.h"

struct region {
    uint64_t memory; /* 0 for the host */
    uint64_t offset; /* from the object's start, or from the host pointer */
    uint64_t width;  /* bytes in a row */
    uint64_t rows, slices, row_pitch, slice_pitch;
};

static inline struct region region_linear(uint64_t memory, uint64_t offset, uint64_t size) {
    return (struct region){memory, offset, size, 1, 1, size, size};
}

/* The bytes it holds, without the gaps. */
static inline uint64_t region_size(const struct region *region) {
    return region->width * region->rows * region->slices;
}

/* From its first byte to its last: the last row is not padded. */
static inline uint64_t region_span(const struct region *region) {
    if (!region_size(region))
        return 0;
    return (region->slices - 1) * region->slice_pitch + (region->rows - 1) * region->row_pitch +
           region->width;
}

static inline bool region_is_linear(const struct region *region) {
    return region_span(region) == region_size(region);
}

/* Whether its rows are in order and apart, and it ends at or before `limit` with no overflow. The other
 * functions expect a region for which this holds. */
bool region_fits(const struct region *region, uint64_t limit);

/* Where the byte at `position` of the packed contents lies, counted like `offset`. */
uint64_t region_locate(const struct region *region, uint64_t position);

/* Bytes of a region that lie together: [start, end), from `position` of its packed contents on. */
struct region_run {
    uint64_t position, start, end;
};

/* The run that starts at `position`: a row, or all of a linear region. It is empty past the end. */
struct region_run region_run_at(const struct region *region, uint64_t position);

#define EACH_RUN(run, region)                                                       \
    for (struct region_run run = region_run_at(region, 0); (run).start < (run).end; \
         (run) = region_run_at(region, (run).position + (run).end - (run).start))

static inline uint64_t region_end(const struct region *region) {
    return region->offset + region_span(region);
}

/* Copy `size` packed bytes, from `position` on, out of or into the region at `base`. */
void region_gather(const struct region *region, const void *base, uint64_t position, size_t size, void *to);
void region_scatter(const struct region *region, void *base, uint64_t position, size_t size,
                    const void *from);

/* One chunk of the packed contents: in place if it has no gap, else gathered into `scratch` (CHUNK_SIZE). */
const void *region_chunk(const struct region *region, const void *base, size_t index, void *scratch);

/* Whether the two share a byte, when `a` is at address `a_base` and `b` at `b_base`. */
bool region_overlaps(const struct region *a, uint64_t a_base, const struct region *b, uint64_t b_base);
