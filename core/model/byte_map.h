/* Gives ranges of bytes, in any storage, a value. This is the one way of following what memory holds: the
 * value may be a hash, a last writer or the place in the trace that has the bytes. An operation takes
 * logarithmic time for each span that it meets. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/table.h"
#include "core/model/region.h"

/* A zeroed struct with `value_size` set is empty. Values are copied as bytes when a span is cut. */
struct byte_map {
    size_t value_size;
    struct table storages;
    struct buffer moved;
    bool failed; /* memory ran out, and a storage lost all of its values */
};

/* The bytes [start, end) of a storage. */
struct span {
    uint64_t start, end;
    uint64_t origin; /* where byte 0 of what was put lies; a copy may move it below 0, so it wraps */
    void *value;     /* NULL where there is none; may be changed in place until the map changes */
};

/* The span that holds the byte at `at`. */
struct span byte_map_at(const struct byte_map *map, uint64_t storage, uint64_t at);

/* The part of that span from `at` on and before `end`. */
struct span byte_map_within(const struct byte_map *map, uint64_t storage, uint64_t at, uint64_t end);

/* Each piece of [first, limit) in turn. The loop's body may put the piece back with another value. */
#define EACH_SPAN(piece, map, storage, first, limit)                                                   \
    for (struct span piece = byte_map_within(map, storage, first, limit); (piece).start < (piece).end; \
         (piece) = byte_map_within(map, storage, (piece).end, limit))

/* Replaces whatever the span's bytes had. */
void byte_map_put(struct byte_map *map, uint64_t storage, struct span span);

/* The same for each row of a region, with origins that count its bytes as packed. */
void byte_map_put_region(struct byte_map *map, const struct region *region, const void *value);

/* Gives the bytes of `to` the values of those in `from`, which has the same shape. */
void byte_map_copy(struct byte_map *map, const struct region *from, const struct region *to);

size_t byte_map_count(const struct byte_map *map, uint64_t storage);
void byte_map_forget(struct byte_map *map, uint64_t storage);
void byte_map_free(struct byte_map *map);
