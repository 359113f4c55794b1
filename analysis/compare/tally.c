#include "analysis/compare/tally.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/compare/judgement.h"
#include "core/base/message.h"

/* One lane of a block. Sets of its bytes are bit masks. */
struct lane {
    const struct block *block;
    size_t at, size;
    unsigned all;
    uint64_t all_bits;
    struct leaf leaf;
    struct table *surveys; /* struct rounding_noise, by field: a struct's fields may differ widely in size */
};

/* Makes it the lane that starts at `at`. In a plain array only its number changes. */
static void move_to(struct lane *lane, size_t at) {
    const struct block *block = lane->block;
    lane->at = at;
    if (at > block->start && !block->layout.aggregate) {
        lane->leaf.lane = lane->leaf.lane + 1 < block->layout.element.lanes + block->layout.padded
                              ? lane->leaf.lane + 1
                              : 0;
        lane->leaf.is_padding = lane->leaf.lane >= block->layout.element.lanes;
        return;
    }
    lane->leaf = layout_leaf(&block->layout, block->in_layout + at - block->start, NULL);
    lane->size = element_size(lane->leaf.element);
    lane->all = (1u << lane->size) - 1;
    lane->all_bits = UINT64_MAX >> (64 - 8 * lane->size);
}

#define EACH_LANE(lane)                                                        \
    for (move_to(lane, (lane)->block->start); (lane)->at < (lane)->block->end; \
         move_to(lane, (lane)->at + (lane)->size))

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

static bool is_all_fill(const struct lane *lane, const unsigned char *view) {
    return bytes_equal_to(lane, view, FILL_FIRST) == lane->all;
}

static uint64_t survey_key(const struct lane *lane) {
    return (uintptr_t)lane->leaf.field | 1;
}

static const struct rounding_noise *survey(const struct lane *lane) {
    const struct block *block = lane->block;
    const unsigned char *reference = block->sides[REFERENCE].first, *tested = block->sides[TESTED].first;
    struct rounding_pair *pairs = message_allocate((block->end - block->start) / lane->size * sizeof *pairs);
    struct rounding_noise *noise = table_add(lane->surveys, survey_key(lane), sizeof *noise);
    size_t count = 0;
    struct lane each = *lane;
    if (!noise)
        message_out_of_memory();
    EACH_LANE (&each)
        if (each.leaf.field == lane->leaf.field && !each.leaf.is_padding && !is_all_fill(&each, reference) &&
            !is_all_fill(&each, tested))
            pairs[count++] = (struct rounding_pair){rounding_value(reference + each.at, each.size),
                                                    rounding_value(tested + each.at, each.size)};
    *noise = rounding_survey(pairs, count, lane->size, block->roughness);
    free(pairs);
    return noise;
}

/* Compares two views, leaving some bytes out. What remains of a number is compared exactly. */
static enum closeness compare(struct lane *lane, const unsigned char *a, const unsigned char *b,
                              unsigned left_out) {
    const struct block *block = lane->block;
    struct element element = lane->leaf.element;
    if (identical(lane, a, b))
        return CLOSE;
    if (left_out) {
        for (size_t i = 0; i < lane->size; i++)
            if (!(left_out >> i & 1) && a[lane->at + i] != b[lane->at + i])
                return FAR;
        return CLOSE;
    }
    enum closeness closeness =
        tolerance_judge(block->rule, element, a + lane->at, b + lane->at, &(struct rounding_noise){0});
    if (closeness == CLOSE || block->rule.kind != RULE_DEFAULT || !element_is_float(element))
        return closeness;
    const struct rounding_noise *noise = table_get(lane->surveys, survey_key(lane));
    return tolerance_judge(block->rule, element, a + lane->at, b + lane->at, noise ? noise : survey(lane));
}

static bool agree(struct lane *lane, const unsigned char *a, const unsigned char *b, unsigned left_out) {
    return compare(lane, a, b, left_out) == CLOSE;
}

static bool is_same_code(const struct block *block) {
    return block->same_device && block->same_kernels;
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
    enum element_type type = lane->leaf.element.type;
    unsigned runs = bytes_in_runs(lane, reference, there);
    found->left_out = here & (is_same_code(block) ? there : runs);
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
    } else if (block->writer == WRITER_NONE || (block->writer != WRITER_HOST && is_same_code(block))) {
        found.left_out = here;
    } else if (block->writer != WRITER_HOST) {
        found.unsure = here;
    }
    found.unsure &= ~found.left_out;
    found.missed = here & ~(found.left_out | found.unsure);
    return found;
}

static void add_squares(struct tally *tally, const struct lane *lane, const unsigned char *tested) {
    struct element element = lane->leaf.element;
    double x = element_value(element, lane->block->sides[REFERENCE].first + lane->at);
    double y = element_value(element, tested + lane->at);
    long double reference = isfinite(x) ? x : 0, error = (long double)x - y;
    if (!isfinite(x) || !isfinite(y))
        error = x == y || (isnan(x) && isnan(y)) ? 0 : INFINITY;
    tally->reference_squares += reference * reference;
    tally->error_squares += error * error;
}

/* What the further runs of each side show of a lane. */
struct stability {
    const unsigned char *depends[SIDES]; /* a run with another fill that disagrees with the first, or NULL */
    const unsigned char *varies[SIDES];  /* the same for a run with the same fill */
};

static void add_deviation(struct tally *tally, bool latent, const struct lane *lane, enum cause cause,
                          const unsigned char *view, const struct stability *stability) {
    const struct block *block = lane->block;
    struct deviation *deviation = latent ? &tally->latent : &tally->wrong;
    struct element element = lane->leaf.element;
    const unsigned char *reference = block->sides[REFERENCE].first + lane->at, *tested = view + lane->at;
    uint64_t distance = element_distance(element, reference, tested);
    double error = !element_is_float(element) || !distance ? (double)distance
                   : distance == UINT64_MAX
                       ? INFINITY
                       : fabs(element_value(element, reference) - element_value(element, tested));
    deviation->count++;
    deviation->max_absolute = error > deviation->max_absolute ? error : deviation->max_absolute;
    deviation->max_ulp = distance > deviation->max_ulp ? distance : deviation->max_ulp;
    if (block->maps)
        difference_map_add(&block->maps[latent], block->origin + lane->at, 1);
    if (deviation->sample_count == DEVIATION_SAMPLES)
        return;
    struct sample *sample = &deviation->samples[deviation->sample_count++];
    *sample =
        (struct sample){.position = lane->at, .lane = lane->leaf.lane, .cause = cause, .element = element};
    sample->in_reference = !stability->depends[TESTED];
    const struct views *side = &block->sides[sample->in_reference ? REFERENCE : TESTED];
    sample->fill =
        side->nans && stability->depends[side - block->sides] == side->nans ? FILL_NAN : side->other_fill;
    memcpy(sample->reference, reference, lane->size);
    memcpy(sample->tested, tested, lane->size);
}

static struct stability find_stability(struct lane *lane, const struct unwritten *unwritten) {
    unsigned skipped = unwritten->left_out | unwritten->unsure;
    struct stability found = {0};
    for (int side = 0; side < SIDES; side++) {
        const struct views *views = &lane->block->sides[side];
        const unsigned char *others[] = {views->other, views->nans};
        for (size_t i = 0; !found.depends[side] && i < COUNT_OF(others); i++)
            if (others[i] && !agree(lane, views->first, others[i], skipped | unwritten->shown[side]))
                found.depends[side] = others[i];
        for (size_t i = 0; !found.varies[side] && i < views->again_count; i++)
            if (!agree(lane, views->first, views->again[i], skipped))
                found.varies[side] = views->again[i];
    }
    return found;
}

/* A store of a struct, or of three lanes, may leave anything in the padding. If a launch put a value there, a
 * steady difference is that launch's on one device; between two, it may be either. Returns whether this
 * settles the lane. */
static bool excuse_padding(struct tally *tally, const struct lane *lane, bool is_steady) {
    const struct block *block = lane->block;
    if (!lane->leaf.is_padding || block->rule.asked->exact)
        return false;
    if (!block->padding_is_data || !is_steady)
        tally->unwritten += lane->size;
    else if (!block->same_device)
        tally->doubtful++;
    return !block->padding_is_data || !is_steady || !block->same_device;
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
    struct stability s = find_stability(lane, &unwritten);
    const unsigned char *shown = sides[TESTED].first;
    bool depends = s.depends[REFERENCE] || s.depends[TESTED],
         varies = s.varies[REFERENCE] || s.varies[TESTED];
    enum closeness closeness =
        unwritten.missed && sides[TESTED].other ? FAR : compare(lane, sides[REFERENCE].first, shown, skipped);
    bool sound = closeness == CLOSE && !depends && !varies;
    if (!sound && excuse_padding(tally, lane, !depends && !varies))
        return;
    if (!sound && block->cut && !unwritten.missed) {
        tally->cut += lane->size;
        return;
    }
    for (int side = 0; side < SIDES; side++) {
        tally->depends[side] |= s.depends[side] != NULL;
        tally->varies[side] |= s.varies[side] != NULL;
    }
    if (!block->same_kernels && !s.depends[TESTED] && !s.varies[TESTED] && !unwritten.missed &&
        (depends || (varies && closeness != CLOSE))) {
        tally->unreliable++;
        return;
    }
    tally->widened |=
        block->roughness && block->rule.kind == RULE_DEFAULT && element_is_float(lane->leaf.element);
    tally->numbers++;
    if (closeness == FAR) {
        add_deviation(tally, false, lane,
                      varies             ? CAUSE_VARIES
                      : depends          ? CAUSE_DEPENDS_ON_UNWRITTEN
                      : unwritten.missed ? CAUSE_NOT_WRITTEN
                                         : CAUSE_VALUE,
                      shown, &s);
    } else if (block->repeated && s.varies[TESTED]) {
        add_deviation(tally, false, lane, CAUSE_VARIES, shown = s.varies[TESTED], &s);
    } else if (depends) {
        shown = s.depends[s.depends[TESTED] ? TESTED : REFERENCE];
        add_deviation(tally, true, lane, CAUSE_DEPENDS_ON_UNWRITTEN, shown, &s);
    } else {
        tally->unwritten += __builtin_popcount(unwritten.left_out);
        tally->unsure += __builtin_popcount(unwritten.unsure);
        tally->doubtful += closeness == DOUBTFUL;
        tally->inexact += closeness == CLOSE && !skipped && !identical(lane, sides[REFERENCE].first, shown);
    }
    if (block->maps && !skipped)
        add_squares(tally, lane, shown);
}

/* Whether every run of a side shows the same bytes as `expected`, which do not start with its fill. */
static bool side_shows(const struct lane *lane, const struct views *views, const unsigned char *expected) {
    bool same = expected[lane->at] != views->fill && identical(lane, views->first, expected) &&
                (!views->other || identical(lane, views->other, expected)) &&
                (!views->nans || identical(lane, views->nans, expected));
    for (size_t i = 0; same && i < views->again_count; i++)
        same = identical(lane, views->again[i], expected);
    return same;
}

void tally_block(struct tally *tally, const struct block *block) {
    struct lane lane = {block, .surveys = &(struct table){0}};
    EACH_LANE (&lane) {
        const unsigned char *expected = block->sides[REFERENCE].first;
        if (block->holds_fill && block->maps && is_all_fill(&lane, block->sides[TESTED].first) &&
            bytes_in_runs(&lane, &(struct views){expected, .fill = FILL_FIRST}, lane.all) &&
            is_all_fill(&lane, expected)) {
            tally->unwritten += lane.size;
        } else if (side_shows(&lane, &block->sides[TESTED], expected) &&
                   side_shows(&lane, &block->sides[REFERENCE], expected)) {
            tally->numbers += !lane.leaf.is_padding || !block->layout.aggregate;
            if (block->maps)
                add_squares(tally, &lane, expected);
        } else {
            judge_lane(tally, &lane);
        }
    }
    table_free(lane.surveys, free);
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
    total->waiver = total->waiver ? total->waiver : part->waiver;
    total->inexact += part->inexact;
    total->unwritten += part->unwritten;
    total->unsure += part->unsure;
    total->cut += part->cut;
    total->widened |= part->widened;
    total->doubtful += part->doubtful;
    total->unreliable += part->unreliable;
    total->error_squares += part->error_squares;
    total->reference_squares += part->reference_squares;
    for (int side = 0; side < SIDES; side++) {
        total->depends[side] |= part->depends[side];
        total->varies[side] |= part->varies[side];
    }
}
