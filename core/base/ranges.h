/* An index of ranges of addresses, which may overlap. Each operation takes logarithmic time and allocates
 * nothing: a range is a member of its owner's struct. A zeroed index is empty. */
#pragma once

#include <stdint.h>

struct range {
    uint64_t start, end; /* fixed while it is in an index */
    uint64_t furthest;   /* end, among it and those beneath it */
    struct range *child[2];
};

struct ranges {
    struct range *root;
};

void ranges_add(struct ranges *ranges, struct range *range);

/* Does nothing if the range is not there. */
void ranges_remove(struct ranges *ranges, const struct range *range);

/* Gives each range that shares an address with [start, end), in the order of their starts, then NULL. `after`
 * is the one given before, which may since have been removed, or NULL for the first. */
struct range *ranges_next(const struct ranges *ranges, uint64_t start, uint64_t end,
                          const struct range *after);
