#include "core/source/includes.h"

#include <string.h>

enum { MOST_EXPANSIONS = 256, LONGEST_PATH = 4096 };

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v';
}

static size_t word_length(const char *at, const char *end) {
    const char *start = at;
    while (at < end &&
           (*at == '_' || (*at >= '0' && *at <= '9') || ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z')))
        at++;
    return at - start;
}

static bool starts(const struct scanner *s, const char *text) {
    return (size_t)(s->end - s->at) >= strlen(text) && !memcmp(s->at, text, strlen(text));
}

static void step(struct scanner *s) {
    s->line += *s->at++ == '\n';
}

static bool skip_splice(struct scanner *s) {
    size_t length = starts(s, "\\\n") ? 2 : starts(s, "\\\r\n") ? 3 : 0;
    s->at += length;
    s->line += length > 0;
    return length;
}

/* Skips blanks and comments, but not the end of the line. */
static void skip_space(struct scanner *s) {
    while (s->at < s->end) {
        if (is_blank(*s->at)) {
            s->at++;
        } else if (starts(s, "/*")) {
            for (s->at += 2; s->at < s->end && !starts(s, "*/");)
                step(s);
            s->at += s->at < s->end ? 2 : 0;
        } else if (starts(s, "//")) {
            while (s->at < s->end && *s->at != '\n')
                s->at += !skip_splice(s);
        } else if (!skip_splice(s)) {
            return;
        }
    }
}

/* Moves to the end of the line, and returns where its last token ends. */
static const char *skip_line(struct scanner *s) {
    const char *last = s->at;
    for (skip_space(s); s->at < s->end && *s->at != '\n'; skip_space(s)) {
        char quote = *s->at++;
        while ((quote == '"' || quote == '\'') && s->at < s->end && *s->at != '\n') {
            if (skip_splice(s))
                continue;
            char next = *s->at++;
            if (next == quote)
                break;
            s->at += next == '\\' && s->at < s->end && *s->at != '\n';
        }
        last = s->at;
    }
    return last;
}

struct scanner includes_scan(const char *text, size_t size) {
    struct scanner scanner = {text, text + size, 1};
    scanner.at += starts(&scanner, "\xEF\xBB\xBF") ? 3 : 0;
    return scanner;
}

bool includes_next(struct scanner *s, struct directive *directive) {
    for (; skip_space(s), s->at < s->end; s->at < s->end ? step(s) : (void)0) {
        if (*s->at != '#') {
            skip_line(s);
            continue;
        }
        directive->line = s->line;
        s->at++;
        skip_space(s);
        directive->name = s->at;
        s->at += directive->name_size = word_length(s->at, s->end);
        skip_space(s);
        directive->operand = s->at;
        directive->operand_size = skip_line(s) - directive->operand;
        return true;
    }
    return false;
}

bool directive_is(const struct directive *directive, const char *name) {
    return directive->name_size == strlen(name) && !memcmp(directive->name, name, directive->name_size);
}

/* `macros` holds NAME, NUL, VALUE, NUL for each definition. */
void includes_define(struct buffer *macros, const char *definition, size_t size) {
    size_t name = word_length(definition, definition + size), value = name + 1;
    if (!name || name == size || definition[name] == '(' || memchr(definition, 0, size))
        return;
    while (value < size && is_blank(definition[value]))
        value++;
    buffer_append(macros, definition, name);
    buffer_extend(macros, 1);
    buffer_append(macros, definition + value, size - value);
    buffer_extend(macros, 1);
}

static const char *definition_of(const struct buffer *macros, const char *name, size_t size,
                                 bool *ambiguous) {
    const char *found = NULL;
    for (size_t at = 0; at < macros->size;) {
        const char *key = macros->data + at, *value = key + strlen(key) + 1;
        if (strlen(key) == size && !memcmp(key, name, size)) {
            *ambiguous |= found && strcmp(found, value) != 0;
            found = value;
        }
        at = value + strlen(value) + 1 - macros->data;
    }
    return found;
}

struct expansion {
    const struct buffer *macros;
    struct buffer *path;
    int budget;
    bool ambiguous, quoted;
};

static void expand(struct expansion *e, const char *at, const char *end) {
    while (at < end && e->path->size < LONGEST_PATH) {
        size_t word = word_length(at, end);
        const char *close =
            *at == '"' || *at == '<' ? memchr(at + 1, *at == '"' ? '"' : '>', end - at - 1) : NULL;
        const char *value = word && e->budget > 0 ? definition_of(e->macros, at, word, &e->ambiguous) : NULL;
        if (close) {
            buffer_append(e->path, at + 1, close - at - 1);
            e->quoted = true;
            return;
        }
        e->budget -= word > 0;
        if (word && at + word < end && at[word] == '(')
            e->quoted = true;
        else if (value)
            expand(e, value, value + strlen(value));
        else if (word || !(is_blank(*at) || *at == '(' || *at == ')'))
            buffer_append(e->path, at, word ? word : 1);
        at += word ? word : 1;
    }
}

bool includes_path(const struct directive *directive, const struct buffer *macros, struct buffer *path) {
    struct expansion e = {.macros = macros, .path = path, .budget = MOST_EXPANSIONS};
    buffer_clear(path);
    expand(&e, directive->operand, directive->operand + directive->operand_size);
    return (e.quoted || memchr(buffer_text(path), '.', path->size)) && !e.ambiguous && e.budget > 0 &&
           path->size && path->size < LONGEST_PATH;
}

bool includes_next_name(const struct directive *directive, struct directive *name) {
    static const char TEST[] = "__has_include";
    const char *at = name->operand ? name->operand + name->operand_size : directive->operand,
               *end = directive->operand + directive->operand_size;
    if (directive_is(directive, "include")) {
        bool first = !name->operand;
        *name = *directive;
        return first;
    }
    while ((at = memmem(at, end - at, TEST, strlen(TEST)))) {
        struct scanner s = {at + strlen(TEST), end, 0};
        skip_space(&s);
        at = s.at;
        if (!starts(&s, "("))
            continue;
        s.at++;
        skip_space(&s);
        const char *quote = starts(&s, "\"") ? memchr(s.at + 1, '"', end - s.at - 1) : NULL;
        const char *close = quote ? quote + 1 : memchr(s.at, ')', end - s.at);
        if (!close)
            return false;
        *name = (struct directive){INCLUDES_NTH(name->operand ? name->line : directive->line, 1),
                                   directive->name, s.at, directive->name_size, close - s.at};
        return true;
    }
    return false;
}

void includes_redirect(struct buffer *out, const char *text, size_t size,
                       const char *(*target)(void *context, const struct directive *name), void *context) {
    struct scanner scanner = includes_scan(text, size);
    const char *copied = text;
    for (struct directive directive; includes_next(&scanner, &directive);) {
        for (struct directive name = {0}; includes_next_name(&directive, &name);) {
            const char *other = target(context, &name);
            if (!other)
                continue;
            buffer_append(out, copied, name.operand - copied);
            buffer_printf(out, "\"%s\"", other);
            copied = name.operand + name.operand_size;
        }
    }
    buffer_append(out, copied, text + size - copied);
}
