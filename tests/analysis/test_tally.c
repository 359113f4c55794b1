/* The typed comparison of blocks of numbers. */
#include "analysis/compare/tally.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

static const struct tolerance DEFAULT = {0}, EXACT = {.exact = true};

#define ULP(n) (&(const struct tolerance){.has_ulp = true, .ulp = (n)})
#define RTOL(x) (&(const struct tolerance){.has_rtol = true, .rtol = (x)})
#define ATOL(x) (&(const struct tolerance){.has_atol = true, .atol = (x)})

/* Compares two runs on different devices, neither with a fill. */
static struct tally compare(const struct tolerance *asked, struct element element, const void *reference,
                            const void *tested, size_t size) {
    unsigned char views[SIDES][64] = {0};
    struct views sides[SIDES] = {{.first = memcpy(views[REFERENCE] + 8, reference, size), .fill = -1},
                                 {.first = memcpy(views[TESTED] + 8, tested, size), .fill = -1}};
    static struct difference_map maps[2];
    difference_map_start(maps, 1 << 20, 0, 0);
    maps[1] = maps[0];
    struct block block = {.sides = sides,
                          .maps = maps,
                          .end = size,
                          .layout = layout_of(element, 0),
                          .rule = tolerance_rule(asked, false)};
    struct tally tally = {0};
    tally_block(&tally, &block);
    return tally;
}

static bool passed(struct tally tally) {
    return !tally.wrong.count && !tally.doubtful;
}

#define COMPARE(asked, type, a, b) compare(asked, element_from_name(type), a, b, sizeof(a))
#define PASSES(asked, name, type, a, b) \
    passed(compare(asked, element_from_name(name), &(type){a}, &(type){b}, sizeof(type)))
#define FLOAT_PASSES(asked, a, b) PASSES(asked, "float", float, a, b)
#define HALF_PASSES(asked, a, b) PASSES(asked, "half", uint16_t, a, b)
#define TEST(name) static void name(void **state __attribute__((unused)))

TEST(nans_differ_by_their_bits_only_where_those_may_be_data) {
    assert_false(PASSES(&EXACT, "float", uint32_t, 0x7FC00000, 0xFFC00000));
    assert_true(PASSES(&DEFAULT, "float", uint32_t, 0xFFC00000, 0x7FFFFFFF));
    assert_false(PASSES(&DEFAULT, "float", uint32_t, 0xFFFFFFFF, 0xFFFFFFF8));
    assert_true(HALF_PASSES(ULP(0), 0x7E00, 0xFE01));
    assert_true(FLOAT_PASSES(&DEFAULT, NAN, -NAN));
    assert_false(FLOAT_PASSES(ATOL(DBL_MAX), NAN, 1));
    assert_false(FLOAT_PASSES(ULP(UINT64_MAX), 1, NAN));
    assert_false(FLOAT_PASSES(&DEFAULT, NAN, INFINITY));
}

TEST(a_nan_on_one_side_makes_the_l2_error_infinite) {
    const float reference[] = {NAN, INFINITY, 1}, close[] = {NAN, INFINITY, 3}, lost[] = {NAN, INFINITY, NAN};
    assert_true(COMPARE(&DEFAULT, "float", reference, close).error_squares == 4);
    assert_true(isinf(COMPARE(&DEFAULT, "float", reference, lost).error_squares));
}

TEST(an_infinity_equals_only_itself) {
    assert_true(FLOAT_PASSES(&EXACT, INFINITY, INFINITY));
    assert_false(FLOAT_PASSES(RTOL(10), INFINITY, -INFINITY));
    assert_false(FLOAT_PASSES(RTOL(10), INFINITY, 1));
    assert_false(FLOAT_PASSES(ULP(1), FLT_MAX, INFINITY));
}

TEST(the_zeros_differ_only_bit_for_bit) {
    assert_false(FLOAT_PASSES(&EXACT, 0.0F, -0.0F));
    assert_true(FLOAT_PASSES(&DEFAULT, 0.0F, -0.0F));
    assert_true(FLOAT_PASSES(ULP(0), 0.0F, -0.0F));
    assert_true(FLOAT_PASSES(ULP(2), FLT_TRUE_MIN, -FLT_TRUE_MIN));
    assert_false(FLOAT_PASSES(ULP(1), FLT_TRUE_MIN, -FLT_TRUE_MIN));
}

TEST(each_tolerance_has_its_edge) {
    assert_true(FLOAT_PASSES(ULP(2), 1, 1 + 2 * FLT_EPSILON));
    assert_false(FLOAT_PASSES(ULP(2), 1, 1 + 3 * FLT_EPSILON));
    assert_true(FLOAT_PASSES(RTOL(0.25), 8, 10));
    assert_false(FLOAT_PASSES(RTOL(0.25), 8, 10.01F));
    assert_true(FLOAT_PASSES(ATOL(0.5), -0.25F, 0.25F));
    assert_false(FLOAT_PASSES(ATOL(0.5), 1000, 1001));
    assert_true(HALF_PASSES(ULP(1), 0x3C00, 0x3C01));
    assert_false(HALF_PASSES(ULP(1), 0x3C00, 0x3C02));
    assert_true(PASSES(ULP(1), "double", double, 1, 1 + DBL_EPSILON));
    assert_false(PASSES(ULP(1), "double", double, 1, 1 + FLT_EPSILON));
}

TEST(any_one_tolerance_is_enough) {
    struct tolerance both = {.has_rtol = true, .rtol = 0.01, .has_atol = true, .atol = 0.5};
    assert_true(FLOAT_PASSES(&both, 1000, 1009));
    assert_true(FLOAT_PASSES(&both, 0, 0.5F));
    assert_false(FLOAT_PASSES(&both, 50, 50.75F));
}

TEST(integers_and_bytes_are_always_exact) {
    assert_false(PASSES(ULP(9), "int", int32_t, 1, 2));
    assert_false(PASSES(RTOL(1), "ulong", uint64_t, UINT64_MAX, UINT64_MAX - 1));
    assert_false(PASSES(ATOL(9), "struct point*", char, 1, 2));
    assert_false(PASSES(&DEFAULT, "uchar", char, 1, 2));
}

TEST(normalized_channels_may_round_either_way) {
    struct element channel = {ELEMENT_UCHAR, 4, .normalized = true};
    const uint8_t reference[] = {0, 100, 100, 255}, tested[] = {1, 99, 102, 0};
    assert_int_equal(compare(&DEFAULT, channel, reference, tested, 4).wrong.count, 2);
    assert_int_equal(compare(ULP(2), channel, reference, tested, 4).wrong.count, 1);
    assert_int_equal(compare(&EXACT, channel, reference, tested, 4).wrong.count, 4);
}

TEST(the_default_follows_the_type) {
    assert_true(FLOAT_PASSES(&DEFAULT, 1, 1.00005F));
    assert_false(FLOAT_PASSES(&DEFAULT, 1, 1.0002F));
    assert_false(FLOAT_PASSES(&DEFAULT, 1e-20F, 2e-20F));

    assert_false(PASSES(&DEFAULT, "double", double, 1, 1 + FLT_EPSILON));
    assert_true(HALF_PASSES(&DEFAULT, 0x3C00, 0x3C04));
    assert_false(HALF_PASSES(&DEFAULT, 0x3C00, 0x3C05));
}

TEST(subnormals_pass_only_where_values_fade_into_them) {
    const float fading[] = {FLT_MIN * 32, FLT_MIN * 4, FLT_MIN / 2},
                flushed[] = {FLT_MIN * 32, FLT_MIN * 4, 0};
    const float tagged[] = {1, 2, 5 * FLT_TRUE_MIN}, mistagged[] = {1, 2, 6 * FLT_TRUE_MIN};
    assert_true(passed(COMPARE(&DEFAULT, "float", fading, flushed)));
    assert_int_equal(COMPARE(&DEFAULT, "float", tagged, mistagged).doubtful, 1);
}

TEST(cancellation_is_measured_against_the_neighbours) {
    const float reference[] = {1000, -2000, 3000, 1e-4F};
    const float honest[] = {1000.001F, -2000.001F, 3000.001F, -2e-3F}, faulty[] = {1000.001F, -2000, 3000, 1};
    assert_int_equal(COMPARE(&DEFAULT, "float", reference, honest).wrong.count, 0);
    assert_int_equal(COMPARE(&DEFAULT, "float", reference, honest).inexact, 4);
    assert_int_equal(COMPARE(&DEFAULT, "float", reference, faulty).wrong.count, 1);
}

TEST(sentinels_and_outliers_hide_no_fault) {
    const float sentinels[] = {1e30F, 1e30F, 1e30F, 5}, wrong[] = {1e30F, 1e30F, 1e30F, 5.01F};
    const float outlier[] = {1e9F, 1, 2, 5}, moved[] = {1.00001e9F, 1.00001F, 2.00001F, 5.01F};
    assert_int_equal(COMPARE(&DEFAULT, "float", sentinels, wrong).wrong.count, 1);
    assert_int_equal(COMPARE(&DEFAULT, "float", outlier, moved).wrong.count, 1);
}

TEST(vectors_report_the_lane_and_the_largest_errors) {
    const float reference[] = {1, 2, 3, 4, 5, 6, 1024, 8}, tested[] = {1, 2.5F, 3, 4, 5, 6, 1026, 8};
    struct deviation wrong = COMPARE(&DEFAULT, "float4*", reference, tested).wrong;
    assert_int_equal(wrong.count, 2);
    assert_int_equal(wrong.samples[0].lane, 1);
    assert_int_equal(wrong.samples[1].lane, 2);
    assert_int_equal(wrong.samples[1].position, 24);
    assert_true(wrong.max_absolute == 2);
    assert_int_equal(wrong.max_ulp, 1 << 21);
}

TEST(the_fourth_lane_of_three_is_padding) {
    const float reference[] = {1, 2, 3, 4, 5, 6, 7, 8}, tested[] = {1, 2, 3, 0, 5, 6, 7, 0};
    assert_int_equal(COMPARE(&DEFAULT, "float3", reference, tested).wrong.count, 0);
    assert_int_equal(COMPARE(&DEFAULT, "float3", reference, tested).unwritten, 8);
    assert_int_equal(COMPARE(&EXACT, "float3", reference, tested).wrong.count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nans_differ_by_their_bits_only_where_those_may_be_data),
        cmocka_unit_test(subnormals_pass_only_where_values_fade_into_them),
        cmocka_unit_test(a_nan_on_one_side_makes_the_l2_error_infinite),
        cmocka_unit_test(an_infinity_equals_only_itself),
        cmocka_unit_test(the_zeros_differ_only_bit_for_bit),
        cmocka_unit_test(each_tolerance_has_its_edge),
        cmocka_unit_test(any_one_tolerance_is_enough),
        cmocka_unit_test(integers_and_bytes_are_always_exact),
        cmocka_unit_test(normalized_channels_may_round_either_way),
        cmocka_unit_test(the_default_follows_the_type),
        cmocka_unit_test(cancellation_is_measured_against_the_neighbours),
        cmocka_unit_test(sentinels_and_outliers_hide_no_fault),
        cmocka_unit_test(vectors_report_the_lane_and_the_largest_errors),
        cmocka_unit_test(the_fourth_lane_of_three_is_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
