#include "core/model/region.h"

#include <string.h>

bool region_fits(const struct region *region, uint64_t limit) {
    if (!region->width || !region->rows || !region->slices)
        return region->offset <= limit;
    uint64_t slice, span;
    return (region->rows == 1 || region->row_pitch >= region->width) &&
           !__builtin_mul_overflow(region->rows - 1, region->row_pitch, &slice) &&
           !__builtin_add_overflow(slice, region->width, &slice) &&
           (region->slices == 1 || region->slice_pitch >= slice) &&
           !__builtin_mul_overflow(region->slices - 1, region->slice_pitch, &span) &&
           !__builtin_add_overflow(span, slice, &span) && span <= limit && region->offset <= limit - span;
}

uint64_t region_locate(const struct region *region, uint64_t position) {
    uint64_t row = position / region->width;
    return region->offset + row / region->rows * region->slice_pitch +
           row % region->rows * region->row_pitch + position % region->width;
}

/* How many of the `size` bytes from `position` lie together. */
static size_t run_length(const struct region *region, uint64_t position, size_t size) {
    uint64_t in_row = region->width - position % region->width;
    return in_row < size && !region_is_linear(region) ? in_row : size;
}

struct region_run region_run_at(const struct region *region, uint64_t position) {
    if (position >= region_size(region))
        return (struct region_run){0};
    uint64_t start = region_locate(region, position);
    return (struct region_run){position, start,
                               start + run_length(region, position, region_size(region) - position)};
}

void region_gather(const struct region *region, const void *base, uint64_t position, size_t size, void *to) {
    for (size_t done = 0, run; done < size; done += run) {
        run = run_length(region, position + done, size - done);
        memcpy((char *)to + done, (const char *)base + region_locate(region, position + done), run);
    }
}

void region_scatter(const struct region *region, void *base, uint64_t position, size_t size,
                    const void *from) {
    for (size_t done = 0, run; done < size; done += run) {
        run = run_length(region, position + done, size - done);
        memcpy((char *)base + region_locate(region, position + done), (const char *)from + done, run);
    }
}

const void *region_chunk(const struct region *region, const void *base, size_t index, void *scratch) {
    size_t size = chunk_size(region_size(region), index);
    if (run_length(region, index * CHUNK_SIZE, size) == size)
        return (const char *)base + region_locate(region, index * CHUNK_SIZE);
    region_gather(region, base, index * CHUNK_SIZE, size, scratch);
    return scratch;
}

static uint64_t row_start(const struct region *region, uint64_t base, uint64_t row) {
    return base + region_locate(region, row * region->width);
}

bool region_overlaps(const struct region *a, uint64_t a_base, const struct region *b, uint64_t b_base) {
    uint64_t a_start = a_base + a->offset, b_start = b_base + b->offset;
    if (!region_size(a) || !region_size(b) || a_start >= b_start + region_span(b) ||
        b_start >= a_start + region_span(a))
        return false;
    /* Both lists of rows are in address order: walk them together. */
    for (uint64_t i = 0, j = 0; i < a->rows * a->slices && j < b->rows * b->slices;) {
        uint64_t x = row_start(a, a_base, i), y = row_start(b, b_base, j);
        if (x + a->width <= y)
            i++;
        else if (y + b->width <= x)
            j++;
        else
            return true;
    }
    return false;
}
