/* Integers and structs must be equal. A float passes if its error is subnormal, or within a relative
 * tolerance of its expected magnitude or of the typical magnitude of its neighbours, whichever is greater. */
#include "support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NEIGHBOURHOOD = 64 << 10, MOST_SHOWN = 8, EXPONENTS = 2048 };

static const struct {
    size_t size;
    bool is_signed;
    double relative, smallest;
} TYPES[] = {[BYTES] = {.size = 1},
             [CHAR] = {.size = 1, .is_signed = true},
             [UCHAR] = {.size = 1},
             [SHORT] = {.size = 2, .is_signed = true},
             [USHORT] = {.size = 2},
             [INT] = {.size = 4, .is_signed = true},
             [UINT] = {.size = 4},
             [LONG] = {.size = 8, .is_signed = true},
             [ULONG] = {.size = 8},
             [HALF] = {2, true, 4e-3, 0x1p-14},
             [FLOAT] = {4, true, 1e-4, FLT_MIN},
             [DOUBLE] = {8, true, 1e-10, DBL_MIN}};

static struct {
    size_t compared, differing, unwritten, unsure;
    bool may_be_leftovers;
} totals;

/* One result. `unsure` bytes were not written here, and may not have been in the recording either. */
struct comparison {
    const char *file;
    const unsigned char *expected, *given;
    size_t size, wrong, unwritten, unsure;
};

static uint64_t bits_of(enum type type, const unsigned char *bytes) {
    size_t at = TYPES[type].size;
    uint64_t bits = TYPES[type].is_signed && bytes[at - 1] >= 0x80 ? UINT64_MAX : 0;
    while (at--)
        bits = bits << 8 | bytes[at];
    return bits;
}

static double value_of(enum type type, const unsigned char *bytes) {
    uint64_t bits = bits_of(type, bytes);
    union {
        uint64_t bits;
        float single;
        double twice;
    } number = {bits};
    if (type != HALF)
        return type == FLOAT ? number.single : type == DOUBLE ? number.twice : (double)(int64_t)bits;
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? fraction * 0x1p-24
                                       : (fraction + 1024) * 0x1p-25 * (1U << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

static double magnitude(double value) {
    return value < 0 ? -value : value;
}

union binary64 {
    double value;
    uint64_t bits;
};

/* Of numbers counted by their exponent, rounded down to a power of two. */
static double median(const size_t *counts, size_t total) {
    size_t exponent = 0;
    for (size_t seen = counts[0]; 2 * seen < total;)
        seen += counts[++exponent];
    return (union binary64){.bits = (uint64_t)exponent << 52}.value;
}

/* The median of the values that differ only by rounding, or that of the identical ones, capped at 1. */
static double typical(const struct comparison *c, enum type type, size_t start, size_t end) {
    size_t counts[2][EXPONENTS] = {{0}}, total[2] = {0};
    for (size_t at = start; at + TYPES[type].size <= end; at += TYPES[type].size) {
        double x = value_of(type, c->expected + at), y = value_of(type, c->given + at);
        if (isnormal(x) && magnitude(x - y) <= TYPES[type].relative * magnitude(x)) {
            counts[x == y][(union binary64){magnitude(x)}.bits >> 52]++;
            total[x == y]++;
        }
    }
    double rounded = median(counts[0], total[0]), identical = median(counts[1], total[1]);
    identical = identical < 1 ? identical : 1;
    return rounded > identical ? rounded : identical;
}

static bool is_close(unsigned flags, double x, double y, double scale) {
    enum type type = flags & TYPE_MASK;
    double error = magnitude(x - y);
    if (type < HALF)
        return (flags & NORMALIZED) && error <= 1;
    if (!isfinite(x) || !isfinite(y))
        return isnan(x) && isnan(y);
    return error <= TYPES[type].relative * (magnitude(x) > scale ? magnitude(x) : scale) ||
           error < TYPES[type].smallest;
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
        printf("%.*g", type == DOUBLE ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG, value_of(type, bytes));
    else if (TYPES[type].is_signed)
        printf("%lld", (long long)bits_of(type, bytes));
    else
        printf(type == BYTES ? "0x%02llx" : "%llu", (unsigned long long)bits_of(type, bytes));
}

/* Judges a value that is not close to the expected one. */
static void judge(struct comparison *c, unsigned flags, size_t at) {
    enum type type = flags & TYPE_MASK;
    size_t size = TYPES[type].size;
    bool not_written = shows_fill(c, c->given, at, size);
    if ((recording.was_filled && shows_fill(c, c->expected, at, size)) ||
        (not_written && (flags & NO_KERNEL))) {
        c->unwritten += size;
    } else if (not_written && !recording.was_filled && !sources_edited) {
        c->unwritten += size;
        c->unsure += is_other_device ? size : 0;
    } else if (c->wrong++ < MOST_SHOWN && totals.differing < MOST_SHOWN) {
        totals.may_be_leftovers |= not_written && !recording.was_filled;
        printf("%s: element %zu (offset %zu) is ", c->file, at / size, at);
        print_value(type, c->given + at);
        printf("%s, expected ", not_written && size > 1 ? " (never written)" : "");
        print_value(type, c->expected + at);
        putchar('\n');
    }
}

static void compare_part(struct comparison *c, unsigned flags, size_t first, size_t end) {
    enum type type = flags & TYPE_MASK;
    size_t size = TYPES[type].size;
    for (size_t start = first; start < end; start += NEIGHBOURHOOD) {
        size_t stop = end - start < NEIGHBOURHOOD ? end : start + NEIGHBOURHOOD;
        if (!memcmp(c->expected + start, c->given + start, stop - start))
            continue;
        double scale = type >= HALF ? typical(c, type, start, stop) : 0;
        for (size_t at = start; at + size <= stop; at += size)
            if (memcmp(c->expected + at, c->given + at, size) != 0 &&
                !((flags & PADDED) && (at - first) / size % 4 == 3) &&
                !is_close(flags, value_of(type, c->expected + at), value_of(type, c->given + at), scale))
                judge(c, flags, at);
    }
}

void compare(void *memory, struct rows rows, const char *file, const struct part *parts) {
    struct comparison c = {.file = file};
    void *expected = load(file, &c.size), *given = allocate(c.size);
    copy_rows(given, c.size, memory, rows, false);
    c.expected = expected;
    c.given = given;
    for (size_t at = 0, end; at < c.size; at = end, parts++) {
        end = parts->size && parts->size < c.size - at ? at + parts->size : c.size;
        compare_part(&c, parts->type, at, end);
    }
    bool skipped = c.unsure && is_fill(c.given, c.size);
    if (skipped)
        printf("%s: the device wrote none of it\n", file);
    else if (c.wrong && totals.differing < MOST_SHOWN)
        printf("%s: %zu differing in all\n", file, c.wrong);
    fflush(stdout);
    totals.compared += c.wrong || skipped || c.unwritten < c.size;
    totals.differing += c.wrong || skipped;
    totals.unwritten += c.unwritten;
    totals.unsure += c.unsure;
    free(expected);
    free(given);
}

int finish(void) {
    land_finished();
    if (totals.unwritten)
        printf("left out: %zu bytes that nothing wrote\n", totals.unwritten);
    if (totals.unsure)
        printf("the trace cannot tell whether the recorded device wrote %zu of them\n", totals.unsure);
    if (totals.may_be_leftovers)
        puts("the sources were edited, and the trace cannot tell which values the recorded ones never wrote");
    if (totals.differing)
        printf("FAILED: %zu of %zu results differ from the recording\n", totals.differing, totals.compared);
    else if (totals.compared)
        printf("PASSED: %zu of %zu results match the recording\n", totals.compared, totals.compared);
    else
        puts("ran to the end, with no result to compare");
    return totals.differing ? FAILED : PASSED;
}
