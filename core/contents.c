#include "core/contents.h"

#include <string.h>

/* Bounds the cost of an insertion among very many small writes. */
enum { MOST_EXTENTS = 1 << 15 };

/* The index of the first extent that ends after `offset`. */
static size_t first_after(const struct contents *contents, uint64_t offset) {
    const struct extent *all = BUFFER_ITEMS(&contents->extents, struct extent);
    size_t low = 0, high = BUFFER_COUNT(&contents->extents, struct extent);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all[middle].offset + all[middle].size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct extent *contents_find(const struct contents *contents, uint64_t offset, uint64_t size) {
    size_t at = first_after(contents, offset);
    if (at == BUFFER_COUNT(&contents->extents, struct extent))
        return NULL;
    const struct extent *found = &BUFFER_ITEMS(&contents->extents, struct extent)[at];
    return found->offset == offset && found->size == size ? found : NULL;
}

bool contents_touch(const struct contents *contents, uint64_t offset, uint64_t size) {
    size_t at = first_after(contents, offset);
    return at < BUFFER_COUNT(&contents->extents, struct extent) &&
           BUFFER_ITEMS(&contents->extents, struct extent)[at].offset < offset + size;
}

void contents_replace(struct contents *contents, uint64_t offset, uint64_t size, const struct extent *known,
                      size_t count) {
    struct buffer *extents = &contents->extents;
    if (!extents->size && !count)
        return;
    if (count == 1 && BUFFER_COUNT(extents, struct extent) > MOST_EXTENTS)
        buffer_clear(extents);
    if (!buffer_reserve(extents, count * sizeof *known)) {
        buffer_clear(extents);
        return;
    }
    struct extent *all = BUFFER_ITEMS(extents, struct extent);
    size_t total = BUFFER_COUNT(extents, struct extent), first = first_after(contents, offset), last = first;
    while (last < total && all[last].offset < offset + size)
        last++;
    if (first + count != last)
        memmove(all + first + count, all + last, (total - last) * sizeof *all);
    if (count)
        memcpy(all + first, known, count * sizeof *all);
    extents->size = (total - (last - first) + count) * sizeof *all;
}

void contents_free(struct contents *contents) {
    buffer_free(&contents->extents);
}
