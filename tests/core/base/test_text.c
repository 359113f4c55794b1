/* A program's text stays text. */
#include "core/base/json.h"
#include "core/base/text.h"
#include "tests/core/unit.h"

static const char HOSTILE[] = "\"\\</b>\x1B[2J\0\xC3\xA9 \xE9\r\n\t\xC2\x9B";

TEST(json_can_stand_in_a_script_element) {
    struct buffer out = {0};
    json_quote(&out, HOSTILE, sizeof HOSTILE - 1);
    assert_text(&out, "\"\\\"\\\\\\u003c/b>\\u001b[2J\\u0000\xC3\xA9 \\u00e9\\u000d\\n\\u0009\\u009b\"");
}

TEST(nothing_drives_a_terminal) {
    struct buffer out = {0};
    text_plain(&out, HOSTILE, sizeof HOSTILE - 1, false);
    assert_text(&out, "\"\\</b>\\x1b[2J\\x00\xC3\xA9 \\xe9\\x0d\\x0a\\x09\\xc2\\x9b");
    text_plain(&out, "a\r\n\tb\rc", 7, true);
    assert_text(&out, "a\n\tb\\x0dc");
}

TEST(short_forms) {
    assert_string_equal(text_size(1023).text, "1023 B");
    assert_string_equal(text_size(1536).text, "1.5 KiB");
    assert_string_equal(text_size(4 << 20).text, "4 MiB");
    assert_string_equal(text_duration(1250000).text, "1.25 ms");
    assert_string_equal(text_duration(12449).text, "12.4 us");
    assert_string_equal(text_duration(100497).text, "100 us");
    assert_string_equal(text_duration(-5).text, "0 ns");
}

int main(void) {
    return RUN(CASE(json_can_stand_in_a_script_element), CASE(nothing_drives_a_terminal), CASE(short_forms));
}
