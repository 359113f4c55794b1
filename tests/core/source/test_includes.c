/* Finding and redirecting #include directives. */
#include "core/source/build_options.h"
#include "core/source/includes.h"
#include "core/source/redact.h"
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

static const char *second_line(void *other, const struct directive *name) {
    return name->line == 2 || name->line == INCLUDES_NTH(2, 2) ? other : NULL;
}

TEST(redirecting_changes_only_the_operand) {
    static const char TEXT[] = "#include <a.h>\r\n#include <b.h> // why\r\nint x;";
    struct buffer out = {0};
    includes_redirect(&out, TEXT, strlen(TEXT), second_line, "new.h");
    assert_text(&out, "#include <a.h>\r\n#include \"new.h\" // why\r\nint x;");
}

TEST(each_has_include_on_a_line_is_redirected_by_itself) {
    static const char TEXT[] =
        "\n#if defined(__has_include) && __has_include(<a.h>) && __has_include ( \"b).h\")";
    struct buffer out = {0};
    includes_redirect(&out, TEXT, strlen(TEXT), second_line, "new.h");
    assert_text(&out, "\n#if defined(__has_include) && __has_include(<a.h>) && __has_include ( \"new.h\")");
}

TEST(build_options_are_split_and_sorted) {
    struct build_option option = {0};
    struct buffer words = {0};
    for (const char *rest = " -I \"a b\"\t-DX=\"1 /2\" -w -include k.h -MF out -fodd=/x @more -spir-std=1.2";
         build_options_next(&rest, &option);)
        buffer_printf(&words, "<%c %s>", "PDFIOX"[option.kind], build_option_value(&option));
    assert_text(&words, "<F a b><D X=1 /2><P -w><I k.h><O out><X -fodd=/x><X more><P -spir-std=1.2>");
    build_option_free(&option);
}

static void assert_redacted(void (*redact)(struct buffer *, const char *), const char *text,
                            const char *expected) {
    struct buffer out = {0};
    redact(&out, text);
    assert_text(&out, expected);
}

TEST(redacting_leaves_names_and_code) {
    assert_redacted(redact_command, "'/home/a b/it'\\''s' --key=/x/y", "'it'\\''s'");
    assert_redacted(redact_options, "-I /home/a -DN=4/2/1 -DH=\"/home/a/k.h\" -w",
                    " -DN=4/2/1 -DH=\"path\" -w");
    assert_redacted(redact_message, "error: /home/a b/k.cl:1: a/b / c // d\nin a/b/k.h:2",
                    "error: k.cl:1: a/b / c // d\nin k.h:2");
    assert_redacted(redact_source, "#line 3 \"/home/a/k.cl\"\n#define S \"/x\"\nx = \"/a/b\";",
                    "#line 3 \"k.cl\"\n#define S \"/x\"\nx = \"/a/b\";");
}

int main(void) {
    return RUN(CASE(files_as_editors_save_them), CASE(comments_and_strings_hide_directives),
               CASE(macros_name_files), CASE(ambiguous_and_endless_macros_name_nothing),
               CASE(redirecting_changes_only_the_operand),
               CASE(each_has_include_on_a_line_is_redirected_by_itself),
               CASE(build_options_are_split_and_sorted), CASE(redacting_leaves_names_and_code));
}
