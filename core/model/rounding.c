/* A sum that cancels keeps the error of its terms, which may be large beside its own value. A small value
 * that a kernel got wrong looks the same by itself. So such an error passes only where the values around it
 * show that the rounding is there, and that it does not look like a mistake. */
#include "rounding.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPREAD = 16,  /* errors of one computation lie within this factor of each other */
    DEPTH = 1024, /* and no further than this below the last place of its terms */
    LONGEST_LAG = 16
};

static const struct format {
    double relative;
    double unit, smallest; /* the last place of 1, and the least normal number */
    double noise;          /* the most that cancellation leaves, as a part of the terms */
    int fraction_bits;
} FORMATS[] = {{4e-3, 0x1p-10, 0x1p-14, 2e-3, 10},
               {1e-4, 0x1p-23, 0x1p-126, 2e-6, 23},
               {1e-10, 0x1p-52, 0x1p-1022, 2e-12, 52}};

static const struct format *format_of(size_t size) {
    return &FORMATS[size / 4];
}

double rounding_relative(size_t size) {
    return format_of(size)->relative;
}

static uint64_t bits_of(const void *bytes, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

double rounding_value(const void *bytes, size_t size) {
    float single;
    double twice;
    if (size == sizeof single)
        return *(float *)memcpy(&single, bytes, sizeof single);
    if (size == sizeof twice)
        return *(double *)memcpy(&twice, bytes, sizeof twice);
    uint64_t bits = bits_of(bytes, 2);
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double half = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? fraction * 0x1p-24
                                  : (fraction + 1024) * 0x1p-25 * (1U << exponent);
    return bits >> 15 ? -half : half;
}

static double magnitude(double value) {
    return value < 0 ? -value : value;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static double error_of(struct rounding_pair pair) {
    return magnitude(pair.reference - pair.tested);
}

static bool is_sound(const struct format *format, struct rounding_pair pair) {
    return error_of(pair) <= format->relative * magnitude(pair.reference);
}

static bool is_blurred(struct rounding_pair pair) {
    return error_of(pair) <= magnitude(pair.reference) / SPREAD;
}

static int by_magnitude(const void *a, const void *b) {
    double x = magnitude(((const struct rounding_pair *)a)->reference),
           y = magnitude(((const struct rounding_pair *)b)->reference);
    return (x > y) - (x < y);
}

/* Cancellation leaves few digits, so two of its results may well be equal by chance. */
static bool has_many_digits(const struct format *format, double value) {
    return bits_of(&value, sizeof value) << (12 + format->fraction_bits / 2);
}

/* Whether some reference value among the sorted pairs has this magnitude. */
static bool is_in_reference(const struct format *format, const struct rounding_pair *pairs, size_t count,
                            double value) {
    double slack = format->relative / 8 * value;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (magnitude(pairs[middle].reference) < value - slack)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && magnitude(pairs[low].reference) <= value + slack;
}

/* Rounding makes new digits. A value that is zeroed, negated or taken from another place has none. */
static bool looks_mistaken(const struct format *format, const struct rounding_pair *pairs, size_t count,
                           struct rounding_pair pair) {
    return pair.tested == 0 || is_sound(format, (struct rounding_pair){pair.reference, -pair.tested}) ||
           (has_many_digits(format, pair.tested) &&
            is_in_reference(format, pairs, count, magnitude(pair.tested)));
}

/* The most failing values that one shift along memory explains. */
static size_t count_shifted(const struct format *format, const struct rounding_pair *pairs, size_t count) {
    size_t counts[2 * LONGEST_LAG + 1] = {0}, most = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t lag = 0; lag <= 2 * LONGEST_LAG && !is_sound(format, pairs[i]); lag++) {
            size_t from = i + lag - LONGEST_LAG;
            if (from < count &&
                is_sound(format, (struct rounding_pair){pairs[from].reference, pairs[i].tested}))
                most = ++counts[lag] > most ? counts[lag] : most;
        }
    }
    return most;
}

/* What the pairs of a stretch amount to. Those that are not sound are failing. */
struct census {
    size_t differing, failing, blurred, mistaken;
    double sound_error, blurred_error, failing_error; /* the largest of each */
    double typical;                                   /* the median magnitude of those that differ */
};

static struct census take_census(const struct format *format, const struct rounding_pair *pairs,
                                 size_t count) {
    struct census census = {0};
    for (const struct rounding_pair *pair = pairs; pair < pairs + count; pair++) {
        double error = error_of(*pair);
        census.differing += error > 0;
        if (is_sound(format, *pair)) {
            census.sound_error = greater(census.sound_error, error);
        } else if (error >= format->smallest) {
            census.failing++;
            census.failing_error = greater(census.failing_error, error);
            census.mistaken += looks_mistaken(format, pairs, count, *pair);
            census.blurred += is_blurred(*pair);
            census.blurred_error = greater(census.blurred_error, is_blurred(*pair) ? error : 0);
        }
    }
    for (size_t i = 0, seen = 0; 2 * seen < census.differing; i++) {
        seen += error_of(pairs[i]) > 0;
        census.typical = magnitude(pairs[i].reference);
    }
    return census;
}

static size_t count_sound(const struct format *format, const struct rounding_pair *pairs, size_t count,
                          double least, double most) {
    size_t found = 0;
    for (const struct rounding_pair *pair = pairs; pair < pairs + count; pair++)
        found += magnitude(pair->reference) >= least && magnitude(pair->reference) <= most &&
                 is_sound(format, *pair);
    return found;
}

/* A sine may be off by 2^-11 on either device. Other small values may be what is left of rough terms, and may
 * be wrong. */
static void widen(struct rounding_noise *noise, double typical, unsigned roughness) {
    noise->relative = ROUGH_RELATIVE;
    noise->doubtful = greater(noise->doubtful, ROUGH_RELATIVE * typical);
    if (roughness & ROUGH_NEAR_ZERO) {
        noise->blurred = greater(noise->blurred, ROUGH_RELATIVE * typical);
        noise->lost = greater(noise->lost, ROUGH_RELATIVE * typical);
    }
}

struct rounding_noise rounding_survey(struct rounding_pair *pairs, size_t count, size_t size,
                                      unsigned roughness) {
    const struct format *format = format_of(size);
    size_t finite = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(pairs[i].reference) && isfinite(pairs[i].tested))
            pairs[finite++] = pairs[i];
    size_t shifted = count_shifted(format, pairs, count = finite);
    qsort(pairs, count, sizeof *pairs, by_magnitude);

    struct census census = take_census(format, pairs, count);
    struct rounding_noise noise = {
        .underflows = count_sound(format, pairs, count, format->smallest, format->smallest / format->unit)};
    double error = census.failing_error;
    bool mistaken =
        4 * census.mistaken > 3 * census.failing || (shifted >= 8 && 4 * shifted > 3 * census.failing);

    /* In most results, all values have errors of one size, and a few lie near zero by chance. Of those, many
     * more lose some of their digits than lose all. */
    double usual = format->relative * census.typical;
    if (!mistaken)
        noise.blurred = usual < SPREAD * census.sound_error ? usual : SPREAD * census.sound_error;
    if (4 * (census.failing - census.blurred) <= census.blurred)
        noise.lost =
            noise.blurred < SPREAD * census.blurred_error ? noise.blurred : SPREAD * census.blurred_error;

    /* In others, such as the spectrum of a pure tone, a few large values stand on a floor of noise. Values
     * that agree well although they lie below the floor show that there is none. */
    bool has_terms = count_sound(format, pairs, count, error / format->noise, error * DEPTH / format->unit);
    size_t below = count_sound(format, pairs, count, format->smallest, SPREAD * error);
    if (has_terms && !mistaken && below <= 4 * census.failing)
        noise.blurred = noise.lost = greater(noise.blurred, error);
    if (has_terms && (below <= 4 * census.failing || error <= usual || census.blurred == census.failing))
        noise.doubtful = error;
    if (roughness)
        widen(&noise, census.typical, roughness);
    return noise;
}

/* Devices make their own NaNs, with no payload or a full one. Any other payload may be data. */
static bool is_plain_nan(const struct format *format, const void *bytes, size_t size) {
    uint64_t quiet = (uint64_t)1 << (format->fraction_bits - 1), payload = bits_of(bytes, size) & (quiet - 1);
    return !payload || payload == quiet - 1;
}

enum closeness rounding_judge(const struct rounding_noise *noise, const void *reference, const void *tested,
                              size_t size) {
    const struct format *format = format_of(size);
    struct rounding_pair pair = {rounding_value(reference, size), rounding_value(tested, size)};
    if (!memcmp(reference, tested, size))
        return CLOSE;
    if (isnan(pair.reference) && isnan(pair.tested))
        return is_plain_nan(format, reference, size) && is_plain_nan(format, tested, size) ? CLOSE : DOUBTFUL;
    if (!isfinite(pair.reference) || !isfinite(pair.tested))
        return FAR;
    double error = error_of(pair);
    /* A device may flush subnormal numbers to zero, but they are also what small integers look like. */
    if (error > 0 && greater(magnitude(pair.reference), magnitude(pair.tested)) < format->smallest)
        return noise->underflows ? CLOSE : DOUBTFUL;
    if (is_sound(format, pair) || error <= noise->relative * magnitude(pair.reference) ||
        error <= (is_blurred(pair) ? noise->blurred : noise->lost))
        return CLOSE;
    if (error < format->smallest)
        return noise->underflows ? CLOSE : DOUBTFUL;
    return error <= noise->doubtful ? DOUBTFUL : FAR;
}

int rounding_unpack(enum packing packing, const void *pixel, unsigned channels[4]) {
    static const int WIDTHS[][4] = {[PACKED_565] = {5, 6, 5},
                                    [PACKED_555] = {5, 5, 5},
                                    [PACKED_101010] = {10, 10, 10},
                                    [PACKED_101010_2] = {10, 10, 10, 2}};
    uint64_t bits = bits_of(pixel, packing <= PACKED_555 ? 2 : 4);
    int count = WIDTHS[packing][3] ? 4 : 3;
    for (int i = count; i--; bits >>= WIDTHS[packing][i])
        channels[i] = bits & ((1U << WIDTHS[packing][i]) - 1);
    return count;
}

unsigned rounding_packed_distance(enum packing packing, const void *a, const void *b) {
    unsigned x[4], y[4], most = 0;
    rounding_unpack(packing, a, x);
    for (int i = rounding_unpack(packing, b, y); i--;) {
        unsigned distance = x[i] > y[i] ? x[i] - y[i] : y[i] - x[i];
        most = distance > most ? distance : most;
    }
    return most;
}
