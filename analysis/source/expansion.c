/* Clang's C interface cannot preprocess. But it can turn any text into a string, after expanding it, and
 * print that as a message. So one parse finds the uses, and a second has a message in the place of each. */
#include "analysis/source/expansion.h"

#include "analysis/source/edits.h"
#include "analysis/source/syntax.h"
#include "core/base/message.h"
#include "core/source/includes.h"

#include <ctype.h>
#include <stdlib.h>

/* A macro may expand to the name of another, whose arguments follow it. */
enum { ROUNDS = 3 };

#define TELLING_OPTIONS                                                 \
    " -DCLTAPE_STRING(...)=#__VA_ARGS__ -DCLTAPE_PRAGMA(x)=_Pragma(#x)" \
    " -DCLTAPE_MESSAGE(x)=CLTAPE_PRAGMA(message(x))"                    \
    " -DCLTAPE_TELL(...)=CLTAPE_MESSAGE(CLTAPE_STRING(__VA_ARGS__))"

struct use {
    const struct request_file *file;
    unsigned start, end;
    char *name, *expanded;
    bool is_ambiguous; /* its file is included more than once, to other effect */
};

struct search {
    const struct request_unit *unit;
    struct buffer uses;
    struct table
        taken; /* for each file, a bool for each byte: it is in a directive, or in a use that was found */
};

static bool *taken_bytes(struct search *search, const struct request_file *file) {
    bool *taken = table_get(&search->taken, (uintptr_t)file);
    if (taken)
        return taken;
    table_put(&search->taken, (uintptr_t)file, taken = message_allocate(value_size(&file->text) + 1));
    struct scanner scanner = includes_scan(file->text.bytes, value_size(&file->text));
    for (struct directive directive; includes_next(&scanner, &directive);)
        memset(taken + (directive.name - file->text.bytes), true, scanner.at - directive.name);
    return taken;
}

static enum CXChildVisitResult find_use(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct search *search = data;
    (void)parent;
    if (cursor.kind != CXCursor_MacroExpansion)
        return CXChildVisit_Continue;
    CXCursor definition = clang_getCursorReferenced(cursor);
    struct extent_in_file extent = syntax_extent(cursor);
    const struct request_file *file = extent.file ? translation_find_file(search->unit, extent.file) : NULL;
    CXFile defined_in = syntax_extent(definition).file;
    char *name = syntax_text(clang_getCursorSpelling(cursor));
    bool is_own = defined_in ? translation_find_file(search->unit, defined_in) != NULL
                             : strstr(search->unit->options, name) != NULL;
    if (file && file->is_numbered && is_own && !taken_bytes(search, file)[extent.start]) {
        memset(taken_bytes(search, file) + extent.start, true, extent.end - extent.start);
        buffer_append(&search->uses, &(struct use){file, extent.start, extent.end, .name = name},
                      sizeof(struct use));
    } else {
        free(name);
    }
    return CXChildVisit_Continue;
}

static void take_message(struct buffer *uses, const char *message) {
    char *rest;
    size_t index = strtoul(message, &rest, 10);
    if (rest == message || strncmp(rest, " @", 2) != 0 || index >= BUFFER_COUNT(uses, struct use))
        return;
    struct use *use = BUFFER_ITEMS(uses, struct use) + index;
    use->is_ambiguous |= use->expanded && strcmp(use->expanded, rest + 2) != 0;
    use->expanded = message_copy(rest + 2);
}

static void ask_for_expansions(struct search *search, const struct conditionals *conditionals,
                               struct reading reading) {
    struct request_unit copy = {.build = search->unit->build};
    struct buffer edits = {0}, options = {0};
    buffer_append(&copy.files, search->unit->files.data, search->unit->files.size);
    buffer_printf(&options, "%s" TELLING_OPTIONS, search->unit->options);
    copy.options = options.data;
    size_t index = 0;
    BUFFER_EACH (const struct use, use, &search->uses) {
        const struct request_file *file =
            BUFFER_ITEMS(&copy.files, struct request_file) +
            (use->file - BUFFER_ITEMS(&search->unit->files, struct request_file));
        edits_add(&edits, file, use->start, 0, " CLTAPE_TELL(%zu @ ", index++);
        edits_add(&edits, file, use->end, 0, ") ");
    }
    edits_apply(&edits, &copy);

    reading.purpose = READ_MESSAGES;
    CXTranslationUnit translation = translation_parse(&copy, conditionals, &reading, &(struct error){0});
    for (unsigned i = 0; translation && i < clang_getNumDiagnostics(translation); i++) {
        char *message = syntax_text(clang_getDiagnosticSpelling(clang_getDiagnostic(translation, i)));
        take_message(&search->uses, message);
        free(message);
    }
    clang_disposeTranslationUnit(translation);
}

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Such a one would be expanded a second time. */
static bool names_itself(const struct use *use) {
    for (const char *at = use->expanded; (at = strstr(at, use->name)); at++)
        if ((at == use->expanded || !is_in_word(at[-1])) && !is_in_word(at[strlen(use->name)]))
            return true;
    return false;
}

/* Returns whether there was any. */
static bool put_expansions(const struct search *search, struct request_unit *unit) {
    struct buffer edits = {0};
    BUFFER_EACH (const struct use, use, &search->uses) {
        if (!use->expanded || use->is_ambiguous || names_itself(use))
            continue;
        edits_add(&edits, use->file, use->start, use->end - use->start, " %s ", use->expanded);
        for (unsigned at = use->start; at < use->end; at++)
            if (use->file->text.bytes[at] == '\n')
                edits_add(&edits, use->file, use->end, 0, "\n");
    }
    bool found = edits.size;
    edits_apply(&edits, unit);
    return found;
}

bool expansion_apply(struct request_unit *unit, const struct conditionals *conditionals,
                     struct reading reading, struct error *error) {
    reading.purpose = READ_MACROS;
    for (int round = 0; round < ROUNDS; round++) {
        struct search search = {.unit = unit};
        CXTranslationUnit translation = translation_parse(unit, conditionals, &reading, error);
        if (!translation)
            return false;
        clang_visitChildren(clang_getTranslationUnitCursor(translation), find_use, &search);
        clang_disposeTranslationUnit(translation);
        table_free(&search.taken, free);
        if (search.uses.size)
            ask_for_expansions(&search, conditionals, reading);
        if (!put_expansions(&search, unit))
            break;
    }
    return true;
}
