/* The encoding of values, which is part of the trace format. */
#include "core/api/value.h"
#include "tests/core/unit.h"

static const uint64_t LIST[] = {0, 128, UINT64_MAX};
static const char ENCODED[] = "\x00\x01\x02\xAC\x02"
                              "\x1B\x00\x80\x01\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"
                              "\x1Cx\0y";

static bool decodes(const char *input, size_t size) {
    struct buffer lists = {0};
    struct value values[5];
    bool valid = values_decode(input, size, values, 5, &lists);
    buffer_free(&lists);
    return valid;
}

TEST(the_encoding_is_fixed) {
    struct value values[] = {VALUE_OF_NULL, VALUE_OF_OPAQUE, value_number(300), value_list(LIST, 3),
                             value_bytes("x\0y", 3)};
    struct buffer out = {0};
    values_encode(&out, values, 5);
    assert_int_equal(out.size, sizeof ENCODED - 1);
    assert_memory_equal(out.data, ENCODED, out.size);
    buffer_free(&out);
}

TEST(values_past_the_end_are_null) {
    struct buffer lists = {0};
    struct value values[6];
    assert_true(values_decode(ENCODED, sizeof ENCODED - 1, values, 6, &lists));
    assert_int_equal(values[1].tag, VALUE_OPAQUE);
    assert_int_equal(value_as_number(&values[2]), 300);
    assert_memory_equal(values[3].list, LIST, sizeof LIST);
    assert_memory_equal(values[4].bytes, "x\0y", 3);
    assert_int_equal(values[5].tag, VALUE_NULL);
    buffer_free(&lists);
}

TEST(input_may_end_only_between_values) {
    for (size_t size = 0; size < sizeof ENCODED; size++)
        assert_int_equal(decodes(ENCODED, size), size <= 2 || size == 5 || size == 19 || size == 23);
}

TEST(malformed_heads_are_refused) {
    assert_false(decodes("\x05", 1));                 /* no such tag */
    assert_false(decodes("\x0A\x01", 2));             /* a number with a count */
    assert_false(decodes("\xFB\xFF\xFF\xFF\x07", 5)); /* a list longer than the input */
}

TEST(a_value_of_another_type_reads_as_nothing) {
    struct value text = value_text("abc"), list = value_list(LIST, 3);
    assert_int_equal(value_as_number(&text) + value_items(&text) + value_size(&list) + value_item(&list, 3),
                     0);
    assert_int_equal(value_bytes("", VALUE_MAX_COUNT + 1ull).tag, VALUE_OPAQUE);
}

int main(void) {
    return RUN(CASE(the_encoding_is_fixed), CASE(values_past_the_end_are_null),
               CASE(input_may_end_only_between_values), CASE(malformed_heads_are_refused),
               CASE(a_value_of_another_type_reads_as_nothing));
}
