/* The words of CLTAPE. */
#include "core/recording/options.h"
#include "tests/core/unit.h"

static struct buffer rejected;

static void reject(const char *word, size_t length) {
    buffer_printf(&rejected, "<%.*s>", (int)length, word);
}

static struct options parse(const char *words) {
    struct options options = {0};
    options_parse(&options, words, reject);
    return options;
}

TEST(any_letter_case_and_any_separator) {
    assert_int_equal(parse(" Trace-Copies,,SNAPSHOTS\tforce\r\n").flags,
                     OPTION_TRACE_COPIES | OPTION_SNAPSHOTS | OPTION_FORCE);
    assert_int_equal(parse("trace").flags, OPTION_TRACE);
    assert_int_equal(parse(NULL).flags, 0);
    assert_text(&rejected, "");
}

TEST(an_unknown_word_is_named_and_the_rest_apply) {
    assert_int_equal(parse("snap,info,forces,force=1,max_size").flags, OPTION_INFO);
    assert_text(&rejected, "<snap><forces><force=1><max_size>");
}

TEST(sizes) {
    assert_int_equal(parse("max_size=100").max_size, 100);
    assert_int_equal(parse("max_size=2G").max_size, 2ull << 30);
    assert_int_equal(parse("max_size=1.5kb").max_size, 1536);
    assert_int_equal(parse("max_size=3MiB").max_size, 3 << 20);
    assert_text(&rejected, "");
    assert_int_equal(parse("max_size=0 max_size=-1 max_size=2X max_size=9999999999T").flags, 0);
    assert_text(&rejected, "<max_size=0><max_size=-1><max_size=2X><max_size=9999999999T>");
}

int main(void) {
    return RUN(CASE(any_letter_case_and_any_separator), CASE(an_unknown_word_is_named_and_the_rest_apply),
               CASE(sizes));
}
