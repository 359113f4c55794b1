#include "rounding.h"
#include "support.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

/* As in `cltape replay`, values must be equal on the recorded device, and floats may differ by rounding on
 * another. */
enum { NEIGHBOURHOOD = 64 << 10, MOST_SHOWN = 8 };

static const struct {
    size_t size;
    bool is_signed;
} TYPES[] = {[BYTES] = {1, false},  [CHAR] = {1, true}, [UCHAR] = {1, false}, [SHORT] = {2, true},
             [USHORT] = {2, false}, [INT] = {4, true},  [UINT] = {4, false},  [LONG] = {8, true},
             [ULONG] = {8, false},  [HALF] = {2, true}, [FLOAT] = {4, true},  [DOUBLE] = {8, true}};

static struct {
    size_t compared, differing, unwritten;
    const char *unjudged;
} totals;

void cannot_judge(const char *reason) {
    totals.unjudged = totals.unjudged ? totals.unjudged : reason;
}

/* One result. */
struct comparison {
    const char *file;
    const unsigned char *expected, *given;
    size_t size, wrong, unwritten;
};

static uint64_t bits_of(enum type type, const unsigned char *bytes) {
    size_t at = TYPES[type].size;
    uint64_t bits = TYPES[type].is_signed && bytes[at - 1] >= 0x80 ? UINT64_MAX : 0;
    while (at--)
        bits = bits << 8 | bytes[at];
    return bits;
}

static bool is_fill(const unsigned char *bytes, size_t size) {
    while (size && bytes[size - 1] == recording.fill)
        size--;
    return !size;
}

/* Whether one side shows the fill in all of a value; or, since a kernel may write a part of each, in the
 * bytes that differ and in the same bytes of a neighbour. */
static bool shows_fill(const struct comparison *c, const unsigned char *side, size_t at, size_t size) {
    bool in_part = true;
    for (size_t i = at; i < at + size; i++)
        in_part &= c->expected[i] == c->given[i] ||
                   (side[i] == recording.fill && ((i >= size && side[i - size] == recording.fill) ||
                                                  (i + size < c->size && side[i + size] == recording.fill)));
    return in_part || is_fill(side + at, size);
}

static void print_value(enum type type, const unsigned char *bytes) {
    if (type >= HALF)
        printf("%.*g", type == DOUBLE ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
               rounding_value(bytes, TYPES[type].size));
    else if (TYPES[type].is_signed)
        printf("%lld", (long long)bits_of(type, bytes));
    else
        printf(type == BYTES ? "0x%02llx" : "%llu", (unsigned long long)bits_of(type, bytes));
}

/* Judges a value that is not close to the expected one. */
static void judge(struct comparison *c, unsigned flags, size_t at, enum closeness closeness) {
    enum type type = flags & TYPE_MASK;
    size_t size = TYPES[type].size;
    bool not_written = shows_fill(c, c->given, at, size);
    if ((recording.was_filled && shows_fill(c, c->expected, at, size)) ||
        (not_written && (flags & NO_KERNEL))) {
        c->unwritten += size;
    } else if (not_written && !recording.was_filled) {
        c->unwritten += size;
        if (is_other_device || sources_edited)
            cannot_judge("some bytes were never written here, and the trace cannot tell whether the "
                         "recording wrote them");
    } else if (closeness == DOUBTFUL) {
        cannot_judge("some values differ in a way that could be a fault, and could be rounding or padding");
    } else if (flags & UNORDERED) {
        cannot_judge("a result differs, but the recording does not show the order of its commands");
    } else if ((flags & HOST_MEMORY) && !is_other_device && !sources_edited) {
        cannot_judge("a result differs, but the recorded program may have changed its memory with no call");
    } else if (c->wrong++ < MOST_SHOWN && totals.differing < MOST_SHOWN) {
        printf("%s: element %zu (offset %zu) is ", c->file, at / size, at);
        print_value(type, c->given + at);
        printf("%s, expected ", not_written && size > 1 ? " (never written)" : "");
        print_value(type, c->expected + at);
        putchar('\n');
    }
}

/* Where up to a neighbourhood's worth of a part's numbers lie. */
struct numbers {
    size_t count, at[NEIGHBOURHOOD];
};

static bool is_padding(unsigned flags, size_t into_part) {
    return (flags & PADDING) || ((flags & PADDED) && into_part / TYPES[flags & TYPE_MASK].size % 4 == 3);
}

static struct rounding_noise survey(const struct comparison *c, unsigned flags,
                                    const struct numbers *numbers) {
    static struct rounding_pair pairs[NEIGHBOURHOOD / 2];
    size_t size = TYPES[flags & TYPE_MASK].size, count = 0;
    for (const size_t *at = numbers->at; at < numbers->at + numbers->count; at++)
        if (!is_padding(flags, *at - numbers->at[0]) && !is_fill(c->expected + *at, size) &&
            !is_fill(c->given + *at, size))
            pairs[count++] = (struct rounding_pair){rounding_value(c->expected + *at, size),
                                                    rounding_value(c->given + *at, size)};
    return rounding_survey(pairs, count, size, flags / ROUGHNESS(1) % 4);
}

/* For two values whose bits differ. */
static enum closeness closeness_at(const struct comparison *c, unsigned flags, size_t at,
                                   const struct rounding_noise *noise) {
    enum type type = flags & TYPE_MASK;
    if (flags / PACKING(1))
        return rounding_packed_distance(flags / PACKING(1), c->expected + at, c->given + at) <=
                       is_other_device
                   ? CLOSE
                   : FAR;
    if (!is_other_device)
        return FAR;
    if (type >= HALF)
        return rounding_judge(noise, c->expected + at, c->given + at, TYPES[type].size);
    return (flags & NORMALIZED) && bits_of(type, c->expected + at) - bits_of(type, c->given + at) + 1 <= 2
               ? CLOSE
               : FAR;
}

static void compare_numbers(struct comparison *c, unsigned flags, const struct numbers *numbers) {
    enum type type = flags & TYPE_MASK;
    struct rounding_noise noise =
        type >= HALF && is_other_device ? survey(c, flags, numbers) : (struct rounding_noise){0};
    for (const size_t *at = numbers->at; at < numbers->at + numbers->count; at++) {
        bool padding = is_padding(flags, *at - numbers->at[0]);
        if (!memcmp(c->expected + *at, c->given + *at, TYPES[type].size) ||
            (padding && !(flags & PADDING_IS_DATA)))
            continue;
        enum closeness closeness = closeness_at(c, flags, *at, &noise);
        if (closeness != CLOSE)
            judge(c, flags, *at, padding && is_other_device ? DOUBTFUL : closeness);
    }
}

static void compare_part(struct comparison *c, const struct part *part, size_t first, size_t end) {
    static struct numbers numbers;
    long size = (long)TYPES[part->type & TYPE_MASK].size, length = (long)(end - first);
    long stride = part->stride ? (long)part->stride : length,
         width = part->stride ? (long)part->width : length;
    if (!memcmp(c->expected + first, c->given + first, end - first))
        return;
    numbers.count = 0;
    for (long field = part->offset; width && field < length; field += stride) {
        for (long at = field; at + size <= field + width && at < length; at += size) {
            bool is_whole = at >= 0 && at + size <= length;
            if (is_whole)
                numbers.at[numbers.count++] = first + at;
            for (long byte = at < 0 ? 0 : at; !is_whole && byte < at + size && byte < length; byte++)
                if (c->expected[first + byte] != c->given[first + byte])
                    judge(c, part->type & ~TYPE_MASK, first + byte, is_other_device ? DOUBTFUL : FAR);
            if (numbers.count * size == NEIGHBOURHOOD) {
                compare_numbers(c, part->type, &numbers);
                numbers.count = 0;
            }
        }
    }
    compare_numbers(c, part->type, &numbers);
}

void compare(void *memory, struct rows rows, const char *file, const struct part *parts) {
    struct comparison c = {.file = file};
    void *expected = load(file, &c.size), *given = allocate(c.size);
    copy_rows(given, c.size, memory, rows, false);
    c.expected = parts->type & POINTERS ? relocate(expected, c.size) : expected;
    c.given = given;
    for (size_t at = 0, end; at < c.size; at = parts->width ? at : end, parts++) {
        end = parts->size && parts->size < c.size - at ? at + parts->size : c.size;
        compare_part(&c, parts, at, end);
    }
    if (c.wrong && totals.differing < MOST_SHOWN)
        printf("%s: %zu differing in all\n", file, c.wrong);
    fflush(stdout);
    totals.compared += c.wrong || c.unwritten < c.size;
    totals.differing += c.wrong > 0;
    totals.unwritten += c.unwritten;
    free(expected);
    free(given);
}

int finish(void) {
    land_finished();
    if (totals.unwritten)
        printf("left out: %zu bytes that nothing wrote\n", totals.unwritten);
    if (*recording.incomplete)
        cannot_judge(recording.incomplete);
    if (totals.unwritten && !totals.compared && *recording.sources)
        cannot_judge("every result holds only bytes that nothing wrote");
    if (totals.differing)
        printf("FAILED: %zu of %zu results differ from the recording\n", totals.differing, totals.compared);
    else if (totals.unjudged)
        printf("INCOMPLETE: %s\n", totals.unjudged);
    else if (totals.compared)
        printf("PASSED: %zu of %zu results match the recording\n", totals.compared, totals.compared);
    else
        puts("ran to the end, with no result to compare");
    return totals.differing ? FAILED : totals.unjudged ? INCOMPLETE : PASSED;
}
