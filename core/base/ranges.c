/* A treap: a search tree by start, and a heap by a hash of where each node lies, which keeps it shallow. */
#include "core/base/ranges.h"

#include <stdbool.h>
#include <stddef.h>

static uint64_t priority(const struct range *range) {
    uint64_t mixed = (uintptr_t)range * 0x9E3779B97F4A7C15u;
    return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15u;
}

static bool follows(const struct range *a, const struct range *b) {
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

static struct range *measured(struct range *top) {
    top->furthest = top->end;
    for (int side = 0; side < 2; side++)
        if (top->child[side] && top->child[side]->furthest > top->furthest)
            top->furthest = top->child[side]->furthest;
    return top;
}

static struct range *with(struct range *top, struct range *range) {
    if (!top)
        return measured(range);
    bool side = follows(range, top);
    struct range *child = top->child[side] = with(top->child[side], range);
    if (priority(child) < priority(top))
        return measured(top);
    top->child[side] = child->child[!side];
    child->child[!side] = measured(top);
    return measured(child);
}

/* All of `high` follows all of `low`. */
static struct range *joined(struct range *low, struct range *high) {
    if (!low || !high)
        return low ? low : high;
    if (priority(low) > priority(high)) {
        low->child[1] = joined(low->child[1], high);
        return measured(low);
    }
    high->child[0] = joined(low, high->child[0]);
    return measured(high);
}

static struct range *without(struct range *top, const struct range *range) {
    if (!top || top == range)
        return top ? joined(top->child[0], top->child[1]) : NULL;
    bool side = follows(range, top);
    top->child[side] = without(top->child[side], range);
    return measured(top);
}

void ranges_add(struct ranges *ranges, struct range *range) {
    range->child[0] = range->child[1] = NULL;
    ranges->root = with(ranges->root, range);
}

void ranges_remove(struct ranges *ranges, const struct range *range) {
    ranges->root = without(ranges->root, range);
}

static struct range *first(struct range *top, uint64_t start, uint64_t end, const struct range *after) {
    for (; top && top->furthest > start; top = top->child[1]) {
        if (after && !follows(top, after))
            continue;
        struct range *found = first(top->child[0], start, end, after);
        if (found || top->start >= end)
            return found;
        if (top->end > start && top->end > top->start)
            return top;
    }
    return NULL;
}

struct range *ranges_next(const struct ranges *ranges, uint64_t start, uint64_t end,
                          const struct range *after) {
    return start < end ? first(ranges->root, start, end, after) : NULL;
}
