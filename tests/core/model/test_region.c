/* Strided regions. */
#include "core/model/region.h"
#include "tests/core/unit.h"

/* Two slices of two rows of three bytes. */
static const struct region BOX = {
    .offset = 1, .width = 3, .rows = 2, .slices = 2, .row_pitch = 4, .slice_pitch = 10};
static const char PICTURE[] = ".abc.def...ghi.jkl";

TEST(the_last_row_is_not_padded) {
    assert_int_equal(region_size(&BOX), 12);
    assert_int_equal(region_span(&BOX), 17);
    assert_true(region_fits(&BOX, 18));
    assert_false(region_fits(&BOX, 17));
}

TEST(overflowing_and_overlapping_rows_do_not_fit) {
    assert_false(region_fits(&(struct region){0, 0, 1, 3, 1, 1ull << 63, 0}, UINT64_MAX));
    assert_false(region_fits(&(struct region){0, UINT64_MAX, 2, 1, 1, 2, 2}, UINT64_MAX));
    assert_false(region_fits(&(struct region){0, 0, 4, 2, 1, 3, 0}, 100));
    assert_false(region_fits(&(struct region){0, 0, 4, 2, 2, 4, 7}, 100));
}

TEST(gather_and_scatter_leave_the_gaps_alone) {
    char packed[13] = "", picture[] = "..................";
    region_gather(&BOX, PICTURE, 0, 12, packed);
    assert_string_equal(packed, "abcdefghijkl");
    region_scatter(&BOX, picture, 4, 8, packed + 4);
    region_scatter(&BOX, picture, 0, 4, packed);
    assert_string_equal(picture, PICTURE);
}

TEST(a_region_overlaps_only_its_own_bytes) {
    for (uint64_t at = 0; at < sizeof PICTURE - 1; at++) {
        struct region byte = region_linear(0, at, 1);
        assert_int_equal(region_overlaps(&BOX, 100, &byte, 100), PICTURE[at] != '.');
        assert_int_equal(region_overlaps(&byte, 100, &BOX, 100), PICTURE[at] != '.');
        assert_false(region_overlaps(&BOX, 100, &byte, 200));
    }
}

int main(void) {
    return RUN(CASE(the_last_row_is_not_padded), CASE(overflowing_and_overlapping_rows_do_not_fit),
               CASE(gather_and_scatter_leave_the_gaps_alone), CASE(a_region_overlaps_only_its_own_bytes));
}
