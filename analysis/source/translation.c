#include "analysis/source/translation.h"

#include "analysis/source/syntax.h"
#include "core/base/message.h"
#include "core/source/build_options.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Clang's own header of OpenCL's types, which the build embeds. */
extern const char opencl_c_base_h[];

#define BASE "/cltape/base.h"
#define PRELUDE "/cltape/device.h"

/* The path of a description of a file system that has nothing in it. */
static const char *empty_file_system(void) {
    static char path[32];
    if (!*path) {
        int fd = memfd_create("files", 0);
        dprintf(fd, "{'version': 0, 'fallthrough': false, 'roots': []}");
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    return path;
}

int translation_language(const struct request_unit *unit) {
    const char *named = strstr(unit->options, "-cl-std=CL");
    return named ? (int)(strtod(named + strlen("-cl-std=CL"), NULL) * 10 + 0.5) * 10 : 0;
}

/* Clang's target has every extension, so the macros that the source asks about are set as the device has
 * them. */
static void write_prelude(struct buffer *out, const struct conditionals *conditionals,
                          const struct reading *reading, int language) {
    const struct macro *macro;
    buffer_printf(out, "#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ %d\n",
                  reading->device->version);
    for (size_t cursor = 0; (macro = table_next(&conditionals->macros, &cursor));) {
        bool is_unknown = macro->kind == MACRO_COMPILER && !macro->is_defined;
        bool is_told = macro->kind == MACRO_DEVICE || (macro->kind == MACRO_FEATURE && language >= 300);
        if (!macro->decides || !fnmatch("__OPENCL_*VERSION__", macro->name, 0))
            continue;
        if (is_unknown || (is_told && !macro->is_defined))
            buffer_printf(out, "#undef %s\n", macro->name);
        if (macro == reading->raised)
            buffer_printf(out, "#define %s 999999\n", macro->name);
        else if (is_told && !macro->is_defined && request_device_defines(reading->device, macro->name))
            buffer_printf(out, "#define %s 1\n", macro->name);
    }
}

static void add_word(struct buffer *words, const char *word) {
    buffer_append(words, &(char *){message_copy(word)}, sizeof(char *));
}

/* Of the recorded options, only those that change what the source says. */
static void list_options(struct buffer *words, const struct request_unit *unit, int language) {
    static const char *const FIXED[] = {"-xcl",
                                        "--target=spir64",
                                        "-nostdinc",
                                        "-cl-no-stdinc",
                                        "-fno-spell-checking",
                                        "-ferror-limit=1",
                                        "-Wno-everything",
                                        "-Xclang",
                                        "-fdeclare-opencl-builtins",
                                        "-include",
                                        BASE,
                                        "-include",
                                        PRELUDE,
                                        "-I",
                                        REQUEST_FOLDER,
                                        "-ivfsoverlay"};
    for (size_t i = 0; i < COUNT_OF(FIXED); i++)
        add_word(words, FIXED[i]);
    add_word(words, empty_file_system());
    char standard[32];
    snprintf(standard, sizeof standard, "-cl-std=CL%d.%d", language / 100, language / 10 % 10);
    add_word(words, standard);
    struct build_option option = {0};
    for (const char *rest = unit->options; build_options_next(&rest, &option);)
        if (!fnmatch(
                "-@([DU]?*|cl-std=*|cl-fast-relaxed-math|cl-finite-math-only|cl-single-precision-constant)",
                buffer_text(&option.word), FNM_EXTMATCH))
            add_word(words, buffer_text(&option.word));
    build_option_free(&option);
}

static bool has_error(CXTranslationUnit translation, struct error *error) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(translation); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(translation, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        char *text = syntax_text(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation));
        error_set(error, "%s",
                  strncmp(text, REQUEST_FOLDER, strlen(REQUEST_FOLDER)) ? text
                                                                        : text + sizeof REQUEST_FOLDER);
        free(text);
        return true;
    }
    return false;
}

CXTranslationUnit translation_parse(const struct request_unit *unit, const struct conditionals *conditionals,
                                    const struct reading *reading, struct error *error) {
    static CXIndex index;
    int language = translation_language(unit) ? translation_language(unit) : reading->language;
    struct buffer prelude = {0}, words = {0}, files = {0};
    write_prelude(&prelude, conditionals, reading, language);
    list_options(&words, unit, language);
    bool is_for_messages = reading->purpose == READ_MESSAGES;
    add_word(&words, is_for_messages ? "-W#pragma-messages" : "-w");
    if (is_for_messages)
        add_word(&words, "-ferror-limit=0");
    BUFFER_EACH (const struct request_file, file, &unit->files) {
        size_t size = value_size(&file->text);
        buffer_append(&files, &(struct CXUnsavedFile){file->path, size ? file->text.bytes : "", size},
                      sizeof(struct CXUnsavedFile));
    }
    struct CXUnsavedFile ours[] = {{BASE, opencl_c_base_h, is_for_messages ? 0 : strlen(opencl_c_base_h)},
                                   {PRELUDE, prelude.data, prelude.size}};
    buffer_append(&files, ours, sizeof ours);
    if (prelude.failed || words.failed || files.failed)
        message_out_of_memory();
    index = index ? index : clang_createIndex(0, 0);
    CXTranslationUnit translation = clang_parseTranslationUnit(
        index, BUFFER_ITEMS(&files, struct CXUnsavedFile)->Filename, BUFFER_ITEMS(&words, const char *),
        (int)BUFFER_COUNT(&words, char *), BUFFER_ITEMS(&files, struct CXUnsavedFile),
        BUFFER_COUNT(&files, struct CXUnsavedFile),
        reading->purpose == READ_MACROS ? CXTranslationUnit_DetailedPreprocessingRecord
                                        : CXTranslationUnit_None);
    BUFFER_EACH (char *, word, &words)
        free(*word);
    buffer_free(&prelude);
    buffer_free(&words);
    buffer_free(&files);
    if (!translation)
        error_set(error, "Clang does not take its build options");
    if (!translation || is_for_messages || !has_error(translation, error))
        return translation;
    clang_disposeTranslationUnit(translation);
    return NULL;
}

struct request_file *translation_find_file(const struct request_unit *unit, CXFile file) {
    char *path = syntax_text(clang_getFileName(file));
    struct request_file *found = NULL;
    BUFFER_EACH (struct request_file, each, &unit->files)
        found = strcmp(each->path, path) ? found : each;
    free(path);
    return found;
}

struct marking {
    const struct request_unit *unit;
    bool *is_read;
};

static void mark(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    const struct marking *marking = data;
    const struct request_file *found = translation_find_file(marking->unit, file);
    (void)stack, (void)depth;
    if (found)
        marking->is_read[found - BUFFER_ITEMS(&marking->unit->files, struct request_file)] = true;
}

void translation_mark_read(CXTranslationUnit translation, const struct request_unit *unit, bool *is_read) {
    is_read[0] = true;
    clang_getInclusions(translation, mark, &(struct marking){unit, is_read});
}

void translation_locate(CXCursor cursor, const struct request_unit *unit, uint64_t *file, uint64_t *line) {
    CXFile in;
    unsigned at;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &in, &at, NULL, NULL);
    const struct request_file *found = translation_find_file(unit, in);
    *file = found ? found->number : 0;
    *line = !found || !found->is_numbered ? 0 : at - (found->number ? 0 : unit->added_lines);
}
