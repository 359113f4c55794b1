/* What is known of an object's bytes. */
#include "core/contents.h"
#include "tests/core/unit.h"

static struct contents three_extents(void) {
    static const struct extent KNOWN[] = {{.offset = 0, .size = 10, .call = 1},
                                          {.offset = 10, .size = 10, .call = 2},
                                          {.offset = 30, .size = 10, .call = 3}};
    struct contents contents = {0};
    contents_replace(&contents, 0, 40, KNOWN, 3);
    return contents;
}

TEST(only_an_exact_range_is_found) {
    struct contents contents = three_extents();
    assert_int_equal(contents_find(&contents, 10, 10)->call, 2);
    assert_null(contents_find(&contents, 10, 9));
    assert_null(contents_find(&contents, 0, 20));
    assert_false(contents_touch(&contents, 20, 10));
    assert_true(contents_touch(&contents, 20, 11));
    contents_free(&contents);
}

TEST(one_byte_written_forgets_its_extent_and_no_other) {
    struct contents contents = three_extents();
    contents_replace(&contents, 10, 1, NULL, 0);
    assert_false(contents_touch(&contents, 10, 20));
    assert_non_null(contents_find(&contents, 0, 10));
    assert_non_null(contents_find(&contents, 30, 10));
    contents_free(&contents);
}

TEST(new_knowledge_displaces_all_that_it_touches) {
    struct contents contents = three_extents();
    contents_replace(&contents, 19, 12, &(struct extent){.offset = 19, .size = 12, .call = 4}, 1);
    assert_int_equal(BUFFER_COUNT(&contents.extents, struct extent), 2);
    assert_int_equal(contents_find(&contents, 19, 12)->call, 4);
    contents_free(&contents);
}

int main(void) {
    return RUN(CASE(only_an_exact_range_is_found), CASE(one_byte_written_forgets_its_extent_and_no_other),
               CASE(new_knowledge_displaces_all_that_it_touches));
}
