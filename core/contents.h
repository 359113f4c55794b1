/* What is known of the bytes in one object: ranges, each with the hash of what it holds. Anything outside the
 * ranges is unknown, so forgetting is always safe. A zeroed struct knows nothing. */
#pragma once

#include "core/buffer.h"
#include "core/hash.h"

struct extent {
    uint64_t offset, size;
    struct hash hash;
    uint64_t call; /* that put or found these bytes there */
    bool proven;   /* no order in which the commands could have run leaves other bytes there */
};

struct contents {
    struct buffer extents; /* sorted and apart */
};

/* The extent with exactly this range, or NULL. Valid until the contents change. */
const struct extent *contents_find(const struct contents *contents, uint64_t offset, uint64_t size);

/* Whether anything is known of [offset, offset + size). */
bool contents_touch(const struct contents *contents, uint64_t offset, uint64_t size);

/* Forgets every extent that touches [offset, offset + size), and puts `known` there: sorted, apart and inside
 * that range. */
void contents_replace(struct contents *contents, uint64_t offset, uint64_t size, const struct extent *known,
                      size_t count);

void contents_free(struct contents *contents);
