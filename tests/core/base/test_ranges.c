/* The index of ranges, against a plain array. */
#include "core/base/ranges.h"
#include "tests/core/unit.h"

#include <stdbool.h>

enum { SLOTS = 300, SPACE = 1000, MANY = 1 << 16 };

static uint64_t below(uint64_t limit) {
    static uint64_t random = 1;
    random = random * 6364136223846793005u + 1442695040888963407u;
    return (random >> 33) % limit;
}

static bool overlap(const struct range *range, uint64_t start, uint64_t end) {
    return (range->start > start ? range->start : start) < (range->end < end ? range->end : end);
}

TEST(finds_what_an_array_finds_through_additions_and_removals) {
    static struct range slots[SLOTS];
    bool present[SLOTS] = {0};
    struct ranges ranges = {0};
    for (int step = 0; step < 20000; step++) {
        size_t at = below(SLOTS), expected = 0, found = 0;
        ranges_remove(&ranges, &slots[at]);
        if ((present[at] = below(3))) {
            slots[at].start = below(SPACE);
            slots[at].end = slots[at].start + below(below(10) ? 8 : SPACE);
            ranges_add(&ranges, &slots[at]);
        }
        uint64_t start = below(SPACE), end = start + below(20), last = 0;
        for (size_t i = 0; i < SLOTS; i++)
            expected += present[i] && overlap(&slots[i], start, end);
        for (struct range *range = NULL; (range = ranges_next(&ranges, start, end, range)); found++) {
            assert_true(present[range - slots] && overlap(range, start, end) && range->start >= last);
            last = range->start;
            if (!(present[range - slots] = below(50)))
                ranges_remove(&ranges, range);
        }
        assert_int_equal(found, expected);
    }
}

static int depth(const struct range *top) {
    int low = top ? depth(top->child[0]) : 0, high = top ? depth(top->child[1]) : 0;
    return top ? 1 + (low > high ? low : high) : 0;
}

TEST(stays_shallow_when_ranges_come_in_order) {
    static struct range slots[MANY];
    struct ranges ranges = {0};
    for (size_t i = 0; i < MANY; i++) {
        slots[i] = (struct range){.start = i, .end = i + 1};
        ranges_add(&ranges, &slots[i]);
    }
    assert_in_range(depth(ranges.root), 17, 100);
}

int main(void) {
    return RUN(CASE(finds_what_an_array_finds_through_additions_and_removals),
               CASE(stays_shallow_when_ranges_come_in_order));
}
