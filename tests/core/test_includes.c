/* Finding and redirecting #include directives. */
#include "core/includes.h"
#include "tests/core/unit.h"

/* `expected` has LINE:PATH for each #include, with "?" for a path that cannot be told. */
static void assert_includes(const char *text, const char *expected) {
    struct scanner scanner = includes_scan(text, strlen(text));
    struct buffer macros = {0}, path = {0}, found = {0};
    for (struct directive directive; includes_next(&scanner, &directive);) {
        if (directive_is(&directive, "define"))
            includes_define(&macros, directive.operand, directive.operand_size);
        if (directive_is(&directive, "include"))
            buffer_printf(&found, "%d:%s ", (int)directive.line,
                          includes_path(&directive, &macros, &path) ? buffer_text(&path) : "?");
    }
    assert_text(&found, expected);
    buffer_free(&macros);
    buffer_free(&path);
}

TEST(files_as_editors_save_them) {
    assert_includes(
        "\xEF\xBB\xBF#include \"a b.h\"\r\n/* \xE9 */ # include \\\r\n <c/d.h>\r\n#include\"e.h\"",
        "1:a b.h 2:c/d.h 4:e.h ");
}

TEST(comments_and_strings_hide_directives) {
    assert_includes(
        "/*\n#include \"a.h\"\n*/\n// \\\n#include \"b.h\"\nchar *s = \"/*\";\n#include \"c.h\"\n", "7:c.h ");
}

TEST(macros_name_files) {
    assert_includes("#define A \"a.h\"\n#include A\n#define DIR x/y\n#include STR(DIR/b.h)\n",
                    "2:a.h 4:x/y/b.h ");
}

TEST(ambiguous_and_endless_macros_name_nothing) {
    assert_includes("#define A \"a.h\"\n#define A \"b.h\"\n#include A\n#define B B B\n#include B\n",
                    "3:? 5:? ");
}

static const char *second_line(void *name, uint64_t line) {
    return line == 2 ? name : NULL;
}

TEST(redirecting_changes_only_the_operand) {
    static const char TEXT[] = "#include <a.h>\r\n#include <b.h> // why\r\nint x;";
    struct buffer out = {0};
    includes_redirect(&out, TEXT, strlen(TEXT), second_line, "new.h");
    assert_text(&out, "#include <a.h>\r\n#include \"new.h\" // why\r\nint x;");
}

TEST(quotes_hold_a_build_option_together) {
    struct buffer word = {0}, words = {0};
    for (const char *rest = " -I \"a b\"\t-DX=\"1 2\" "; (rest = includes_next_option(rest, &word));)
        buffer_printf(&words, "<%s>", buffer_text(&word));
    assert_text(&words, "<-I><a b><-DX=1 2>");
    buffer_free(&word);
}

int main(void) {
    return RUN(CASE(files_as_editors_save_them), CASE(comments_and_strings_hide_directives),
               CASE(macros_name_files), CASE(ambiguous_and_endless_macros_name_nothing),
               CASE(redirecting_changes_only_the_operand), CASE(quotes_hold_a_build_option_together));
}
