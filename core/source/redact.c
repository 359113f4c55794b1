#include "core/source/redact.h"

#include <ctype.h>

#include "core/base/text.h"
#include "core/source/build_options.h"
#include "core/source/includes.h"

/* Stands for an absolute path that is a macro's value. It may be that of a folder, so no part of it stays. */
#define SOME_PATH "path"

void redact_path(struct buffer *out, const char *path) {
    const char *slash = strrchr(path, '/');
    buffer_puts(out, slash ? slash + 1 : path);
}

void redact_command(struct buffer *out, const char *command) {
    struct buffer name = {0};
    for (bool quoted = false; *command && (quoted || *command != ' '); command++) {
        if (*command == '\'') {
            quoted = !quoted;
            continue;
        }
        command += !quoted && command[0] == '\\' && command[1];
        if (*command == '/')
            buffer_clear(&name);
        else
            buffer_append(&name, command, 1);
    }
    text_shell(out, buffer_text(&name));
    buffer_free(&name);
}

static bool starts_absolute_path(const char *at) {
    return at[0] == '/' && at[1] && !strchr("/* \t\r\n=(", at[1]);
}

/* An absolute path may have blanks in it. A relative one is told from a division by the colon that follows
 * it. */
void redact_message(struct buffer *out, const char *text) {
    while (*text) {
        size_t word = strcspn(text, " \t\r\n\"'<=(");
        size_t reach = starts_absolute_path(text) ? strcspn(text, ":\"\r\n")
                       : memchr(text, ':', word)  ? strcspn(text, ":")
                                                  : 0;
        const char *slash = memrchr(text, '/', reach);
        if (slash) {
            text = slash + 1;
            continue;
        }
        word += text[word] != 0;
        buffer_append(out, text, word);
        text += word;
    }
}

void redact_options(struct buffer *out, const char *options) {
    struct build_option option = {0};
    while (build_options_next(&options, &option)) {
        const char *value = build_option_value(&option), *equals = strchr(value, '=');
        if (option.kind == BUILD_OPTION_DEFINE && equals && strchr(equals, '/') != strrchr(equals, '/') &&
            starts_absolute_path(equals + 1 + strspn(equals + 1, "\\<'"))) {
            /* Quotes and their escapes stay on both sides. */
            const char *first = memchr(option.text, '/', option.size), *end = option.text + option.size;
            while (end > first && strchr("\"\\>'", end[-1]))
                end--;
            buffer_printf(out, "%.*s" SOME_PATH "%.*s", (int)(first - option.text), option.text,
                          (int)(option.text + option.size - end), end);
        } else if (build_option_is_portable(&option)) {
            buffer_append(out, option.text, option.size);
        } else if (option.kind == BUILD_OPTION_INCLUDE || option.kind == BUILD_OPTION_OTHER_FILE) {
            buffer_puts(out, option.kind == BUILD_OPTION_INCLUDE ? " -include " SOME_PATH : " @" SOME_PATH);
        }
    }
    build_option_free(&option);
}

void redact_source(struct buffer *out, const char *source) {
    struct scanner scanner = includes_scan(source, strlen(source));
    const char *copied = source;
    for (struct directive directive; includes_next(&scanner, &directive);) {
        const char *end = directive.operand + directive.operand_size;
        for (const char *at = directive.operand, *close; at < end; at++) {
            if ((*at != '"' && *at != '<') || !starts_absolute_path(at + 1) ||
                !(close = memchr(at + 1, *at == '"' ? '"' : '>', end - at - 1)) ||
                memrchr(at, '/', close - at) == at + 1)
                continue;
            bool is_macro = directive_is(&directive, "define");
            buffer_printf(out, "%.*s%s", (int)(at + 1 - copied), copied, is_macro ? SOME_PATH : "");
            copied = is_macro ? close : (const char *)memrchr(at, '/', close - at) + 1;
            at = close;
        }
    }
    buffer_puts(out, copied);
}
