/* The scanner of #include directives, and the escaping of source text. Input: OpenCL C. */
#include "core/source/includes.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzz.h"

static const char *nowhere(void *context, const struct directive *line) {
    (void)context, (void)line;
    return NULL;
}

static const char *elsewhere(void *count, const struct directive *line) {
    (void)line;
    ++*(size_t *)count;
    return "other.h";
}

static size_t count_includes(const char *text, size_t size) {
    struct scanner scanner = includes_scan(text, size);
    struct buffer macros = {0}, path = {0};
    struct directive directive;
    size_t count = 0;
    for (uint64_t line = 0; includes_next(&scanner, &directive); line = directive.line) {
        REQUIRE(directive.line > line && directive.operand + directive.operand_size <= text + size);
        if (directive_is(&directive, "define"))
            includes_define(&macros, directive.operand, directive.operand_size);
        for (struct directive name = {0}; includes_next_name(&directive, &name); count++)
            if (includes_path(&name, &macros, &path))
                REQUIRE(path.size > 0);
    }
    buffer_free(&macros);
    buffer_free(&path);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    struct buffer out = {0};
    includes_redirect(&out, text, size, nowhere, NULL);
    REQUIRE(out.size == size && !memcmp(buffer_text(&out), text, size));

    size_t redirected = 0;
    buffer_clear(&out);
    includes_redirect(&out, text, size, elsewhere, &redirected);
    REQUIRE(redirected == count_includes(text, size));

    buffer_clear(&out);
    text_plain(&out, text, size, false);
    json_quote(&out, text, size);
    REQUIRE(!has_control_character(&out));
    buffer_free(&out);
    return 0;
}
