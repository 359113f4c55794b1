#include "judge/tally.h"

#include <math.h>

/* One lane of a block. Sets of its bytes are bit masks. */
struct lane {
    const struct block *block;
    size_t at, size;
    unsigned all;
    uint64_t all_bits;
    double typical; /* of the block; negative until needed */
};

static uint64_t bits_of(const struct lane *lane, const unsigned char *view) {
    uint64_t bits;
    memcpy(&bits, view + lane->at, sizeof bits);
    return bits & lane->all_bits;
}

static bool identical(const struct lane *lane, const unsigned char *a, const unsigned char *b) {
    return bits_of(lane, a) == bits_of(lane, b);
}

static unsigned bytes_equal_to(const struct lane *lane, const unsigned char *view, int fill) {
    unsigned mask = 0;
    for (size_t i = 0; fill >= 0 && i < lane->size; i++)
        mask |= (unsigned)(view[lane->at + i] == fill) << i;
    return mask;
}

/* The bytes that show the fill in every run of a side: surely unwritten only if it has two fills. */
static unsigned bytes_showing_fill(const struct lane *lane, const struct views *views) {
    unsigned mask = bytes_equal_to(lane, views->first, views->fill);
    return mask && views->other ? mask & bytes_equal_to(lane, views->other, views->other_fill) : mask;
}

/* Those of the bytes that have a neighbour equal to the fill. One in 256 written bytes equals it by chance.
 */
static unsigned bytes_in_runs(const struct lane *lane, const struct views *views, unsigned mask) {
    const unsigned char *bytes = views->first + lane->at;
    for (int i = 0; mask && i < (int)lane->size; i++)
        if (bytes[i - 1] != views->fill && bytes[i + 1] != views->fill)
            mask &= ~(1u << i);
    return mask;
}

/* Whether two views agree, leaving some bytes out. What remains of a number is compared exactly. */
static bool agree(struct lane *lane, const unsigned char *a, const unsigned char *b, unsigned left_out) {
    const struct block *block = lane->block;
    struct element element = block->layout.element;
    if (identical(lane, a, b))
        return true;
    if (left_out) {
        for (size_t i = 0; i < lane->size; i++)
            if (!(left_out >> i & 1) && a[lane->at + i] != b[lane->at + i])
                return false;
        return true;
    }
    if (tolerance_passes(block->rule, element, a + lane->at, b + lane->at, lane->typical))
        return true;
    if (lane->typical >= 0 || block->rule.kind != RULE_DEFAULT || !element_is_float(element))
        return false;
    lane->typical = tolerance_typical(element, block->sides[REFERENCE].first + block->start,
                                      block->sides[TESTED].first + block->start,
                                      (block->end - block->start) / lane->size);
    return tolerance_passes(block->rule, element, a + lane->at, b + lane->at, lane->typical);
}

/* Which bytes of a lane nothing wrote. */
struct unwritten {
    unsigned shown[SIDES];
    unsigned left_out; /* in the reference */
    unsigned unsure;   /* perhaps in the reference */
    unsigned missed;   /* in the tested run alone */
};

/* The reference ran once: the bytes `there` show its fill, but may have been written with that value. */
static void weigh_one_fill(const struct lane *lane, unsigned there, unsigned here, struct unwritten *found) {
    const struct block *block = lane->block;
    const struct views *reference = &block->sides[REFERENCE], *tested = &block->sides[TESTED];
    enum element_type type = block->layout.element.type;
    unsigned runs = bytes_in_runs(lane, reference, there);
    found->left_out = here & (block->same_code ? there : runs);
    found->unsure = there & here;
    if (there != lane->all)
        return;
    /* The same bytes here, which another fill shows to be written: a sum that the fill swallowed, say. */
    if (tested->other && here != lane->all && identical(lane, reference->first, tested->first))
        return;
    /* No program means the fill as a float or a double, but an integer may well equal it. */
    if (type == ELEMENT_FLOAT || type == ELEMENT_DOUBLE)
        found->left_out = there;
    else if (runs || type == ELEMENT_BYTES)
        found->unsure = there;
}

static struct unwritten find_unwritten(const struct lane *lane) {
    const struct block *block = lane->block;
    const struct views *reference = &block->sides[REFERENCE], *tested = &block->sides[TESTED];
    unsigned there = bytes_showing_fill(lane, reference), here = bytes_showing_fill(lane, tested);
    struct unwritten found = {{there, here}, 0, 0, 0};
    if (!there && !here)
        return found;
    /* With one run, only whole numbers, or runs of bytes where the type is unknown, pass for unwritten. */
    if (!tested->other)
        here = here == lane->all ? bytes_in_runs(lane, tested, here) : 0;
    /* Equal bytes with nothing more to go by count as equal. */
    if (!here && !reference->other && identical(lane, reference->first, tested->first))
        return found;

    if (reference->other) {
        found.left_out = there;
    } else if (reference->fill >= 0) {
        weigh_one_fill(lane, there, here, &found);
    } else if (block->writer == WRITER_NONE || (block->writer != WRITER_HOST && block->same_code)) {
        found.left_out = here;
    } else if (block->writer != WRITER_HOST) {
        found.unsure = here;
    }
    found.unsure &= ~found.left_out;
    found.missed = here & ~(found.left_out | found.unsure);
    return found;
}

static void add_squares(struct tally *tally, const struct lane *lane, const unsigned char *tested) {
    struct element element = lane->block->layout.element;
    double x = element_value(element, lane->block->sides[REFERENCE].first + lane->at);
    double y = element_value(element, tested + lane->at);
    long double reference = isfinite(x) ? x : 0, error = (long double)x - y;
    if (!isfinite(x) || !isfinite(y))
        error = x == y || (isnan(x) && isnan(y)) ? 0 : INFINITY;
    tally->reference_squares += reference * reference;
    tally->error_squares += error * error;
}

static uint32_t lane_number(const struct lane *lane) {
    const struct block *block = lane->block;
    return (block->first_lane + (lane->at - block->start) / lane->size) %
           (block->layout.element.lanes + block->layout.padded);
}

static void add_deviation(struct tally *tally, bool latent, const struct lane *lane, enum cause cause,
                          const unsigned char *view) {
    const struct block *block = lane->block;
    struct deviation *deviation = latent ? &tally->latent : &tally->wrong;
    struct element element = block->layout.element;
    const unsigned char *reference = block->sides[REFERENCE].first + lane->at, *tested = view + lane->at;
    uint64_t distance = element_distance(element, reference, tested);
    double error = !element_is_float(element) || !distance ? (double)distance
                   : distance == UINT64_MAX
                       ? INFINITY
                       : fabs(element_value(element, reference) - element_value(element, tested));
    deviation->count++;
    deviation->max_absolute = error > deviation->max_absolute ? error : deviation->max_absolute;
    deviation->max_ulp = distance > deviation->max_ulp ? distance : deviation->max_ulp;
    if (block->cells)
        block->cells[latent][(block->origin + lane->at) >> __builtin_ctzll(block->cell_size)]++;
    if (deviation->sample_count == DEVIATION_SAMPLES)
        return;
    struct sample *sample = &deviation->samples[deviation->sample_count++];
    *sample =
        (struct sample){.position = lane->at, .lane = lane_number(lane), .cause = cause, .element = element};
    memcpy(sample->reference, reference, lane->size);
    memcpy(sample->tested, tested, lane->size);
}

/* A run with the first one's fill that disagrees with it, or NULL. */
static const unsigned char *find_varying(struct lane *lane, const struct views *views, unsigned left_out) {
    for (size_t i = 0; i < views->again_count; i++)
        if (!agree(lane, views->first, views->again[i], left_out))
            return views->again[i];
    return NULL;
}

static void judge_lane(struct tally *tally, struct lane *lane) {
    const struct block *block = lane->block;
    const struct views *sides = block->sides;
    struct unwritten unwritten = find_unwritten(lane);
    unsigned skipped = unwritten.left_out | unwritten.unsure;
    if (skipped == lane->all) {
        tally->unwritten += __builtin_popcount(unwritten.left_out);
        tally->unsure += __builtin_popcount(unwritten.unsure);
        return;
    }
    const unsigned char *varying[SIDES], *shown = sides[TESTED].first;
    bool depends[SIDES];
    for (int side = 0; side < SIDES; side++) {
        const struct views *views = &sides[side];
        depends[side] =
            views->other && !agree(lane, views->first, views->other, skipped | unwritten.shown[side]);
        varying[side] = find_varying(lane, views, skipped);
    }
    bool right =
        agree(lane, sides[REFERENCE].first, shown, skipped) && !(unwritten.missed && sides[TESTED].other);
    bool sound = right && !depends[REFERENCE] && !depends[TESTED] && !varying[REFERENCE] && !varying[TESTED];
    if (!sound && block->layout.padded && !block->rule.asked->exact && lane_number(lane) == 3) {
        tally->unwritten += lane->size;
        return;
    }
    if (!sound && block->cut && !unwritten.missed) {
        tally->cut += lane->size;
        return;
    }
    tally->numbers++;
    for (int side = 0; side < SIDES; side++) {
        tally->depends[side] |= depends[side];
        tally->varies[side] |= varying[side] != NULL;
    }
    if (!right) {
        add_deviation(tally, false, lane,
                      varying[REFERENCE] || varying[TESTED]   ? CAUSE_VARIES
                      : depends[REFERENCE] || depends[TESTED] ? CAUSE_DEPENDS_ON_UNWRITTEN
                      : unwritten.missed                      ? CAUSE_NOT_WRITTEN
                                                              : CAUSE_VALUE,
                      shown);
    } else if (block->repeated && varying[TESTED]) {
        add_deviation(tally, false, lane, CAUSE_VARIES, shown = varying[TESTED]);
    } else if (depends[REFERENCE] || depends[TESTED]) {
        shown = sides[depends[TESTED] ? TESTED : REFERENCE].other;
        add_deviation(tally, true, lane, CAUSE_DEPENDS_ON_UNWRITTEN, shown);
    } else {
        tally->unwritten += __builtin_popcount(unwritten.left_out);
        tally->unsure += __builtin_popcount(unwritten.unsure);
        tally->inexact += !skipped && !identical(lane, sides[REFERENCE].first, shown);
    }
    if (block->cells && !skipped)
        add_squares(tally, lane, shown);
}

/* Whether every run of a side shows the same bytes as `expected`, which do not start with its fill. */
static bool side_shows(const struct lane *lane, const struct views *views, const unsigned char *expected) {
    bool same = expected[lane->at] != views->fill && identical(lane, views->first, expected) &&
                (!views->other || identical(lane, views->other, expected));
    for (size_t i = 0; same && i < views->again_count; i++)
        same = identical(lane, views->again[i], expected);
    return same;
}

void tally_block(struct tally *tally, const struct block *block) {
    size_t size = element_size(block->layout.element);
    struct lane lane = {block, block->start, size, (1u << size) - 1, UINT64_MAX >> (64 - 8 * size), -1};
    for (; lane.at < block->end; lane.at += size) {
        const unsigned char *expected = block->sides[REFERENCE].first;
        if (side_shows(&lane, &block->sides[TESTED], expected) &&
            side_shows(&lane, &block->sides[REFERENCE], expected)) {
            tally->numbers++;
            if (block->cells)
                add_squares(tally, &lane, expected);
        } else {
            judge_lane(tally, &lane);
        }
    }
}

static void add_deviations(struct deviation *total, const struct deviation *part) {
    total->count += part->count;
    total->max_absolute = fmax(total->max_absolute, part->max_absolute);
    total->max_ulp = part->max_ulp > total->max_ulp ? part->max_ulp : total->max_ulp;
    for (size_t i = 0; i < part->sample_count && total->sample_count < DEVIATION_SAMPLES; i++)
        total->samples[total->sample_count++] = part->samples[i];
}

void tally_add(struct tally *total, const struct tally *part) {
    add_deviations(&total->wrong, &part->wrong);
    add_deviations(&total->latent, &part->latent);
    total->numbers += part->numbers;
    total->inexact += part->inexact;
    total->unwritten += part->unwritten;
    total->unsure += part->unsure;
    total->cut += part->cut;
    total->error_squares += part->error_squares;
    total->reference_squares += part->reference_squares;
    for (int side = 0; side < SIDES; side++) {
        total->depends[side] |= part->depends[side];
        total->varies[side] |= part->varies[side];
    }
}
