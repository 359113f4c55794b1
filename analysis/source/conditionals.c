#include "analysis/source/conditionals.h"

#include "core/base/hash.h"
#include "core/base/message.h"
#include "core/source/build_options.h"
#include "core/source/includes.h"

#include <ctype.h>
#include <fnmatch.h>

static enum macro_kind kind_of(const char *name) {
    static const struct {
        const char *pattern;
        enum macro_kind kind;
    } KINDS[] = {
        {"@(cl_*|cles_*|__IMAGE_SUPPORT__|__ENDIAN_LITTLE__|__EMBEDDED_PROFILE__|__OPENCL_VERSION__)",
         MACRO_DEVICE},
        {"@(__opencl_c_*|__OPENCL_C_VERSION__)", MACRO_FEATURE},
        /* Of the language and of the build options. */
        {"__@(has_*|builtin_*|FILE__|LINE__|COUNTER__|VA_*|STDC*|FAST_RELAXED_MATH__|FINITE_MATH_ONLY__|"
         "attribute__|"
         "?(kernel|global|local|constant|private|generic|read_only|write_only|read_write|inline|restrict)?(__"
         "))",
         MACRO_STABLE},
        /* Of the other languages that a source may be shared with. */
        {"__@(cplusplus|CUDA*|NVCC__|HIP*|METAL*|SYCL*|OPENCL_CPP_VERSION__|INTELLISENSE__|CDT_PARSER__)",
         MACRO_STABLE},
        {"@(__*|FP_FAST_FMA*|POCL_*)", MACRO_COMPILER}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (!fnmatch(KINDS[i].pattern, name, FNM_EXTMATCH))
            return KINDS[i].kind;
    return MACRO_STABLE;
}

static bool is_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Takes the next name off the text. */
static struct macro *next_macro(struct conditionals *c, const char **at, const char *end) {
    while (*at < end && (!is_word(**at) || isdigit((unsigned char)**at))) {
        if (**at == '/' && *at + 1 < end && (*at)[1] == '/')
            return NULL;
        for (bool is_number = is_word(*(*at)++); is_number && *at < end && is_word(**at);)
            ++*at;
    }
    const char *start = *at;
    while (*at < end && is_word(**at))
        ++*at;
    if (*at == start)
        return NULL;
    uint64_t key = hash_bytes(start, *at - start).low | 1;
    struct macro *macro = table_get(&c->macros, key);
    if (macro)
        return macro;
    if (!(macro = table_add(&c->macros, key, sizeof *macro)) || !(macro->name = strndup(start, *at - start)))
        message_out_of_memory();
    macro->kind = kind_of(macro->name);
    return macro;
}

/* A name such as __UTIL_H__, which the source defines, is the source's own. */
static bool varies(const struct macro *macro) {
    return macro->varies ||
           (macro->kind != MACRO_STABLE && !(macro->kind == MACRO_COMPILER && macro->is_defined));
}

/* Every device has a version, so asking whether there is one is the same for all. */
static bool asks_for_opencl(const struct macro *macro, bool asks_if_defined) {
    return asks_if_defined && !fnmatch("__OPENCL_?(C_)VERSION__", macro->name, FNM_EXTMATCH);
}

static bool mentions_varying(struct conditionals *c, const char *at, const char *end, bool asks_if_defined,
                             bool decides, bool *changed) {
    bool found = false;
    for (struct macro *macro; (macro = next_macro(c, &at, end));) {
        if (!asks_for_opencl(macro, asks_if_defined)) {
            found |= varies(macro);
            *changed |= decides && !macro->decides;
            macro->decides |= decides;
        }
        asks_if_defined = !strcmp(macro->name, "defined");
    }
    return found;
}

struct pass {
    struct conditionals *conditionals;
    size_t depth, varies_from; /* the depth of the outermost open #if that varies, or 0 */
    bool changed;
};

static void take_directive(struct pass *pass, const struct directive *directive) {
    struct conditionals *c = pass->conditionals;
    const char *at = directive->operand, *end = at + directive->operand_size;
    bool opens = directive->name_size >= 2 && !strncmp(directive->name, "if", 2);
    struct macro *defined;
    pass->depth += opens;
    if (opens || directive_is(directive, "elif")) {
        if (mentions_varying(c, at, end, opens && directive->name_size > 2, true, &pass->changed) &&
            !pass->varies_from)
            pass->varies_from = pass->depth;
        c->vary |= pass->varies_from;
    } else if (directive_is(directive, "endif") && pass->depth) {
        pass->varies_from = pass->varies_from == pass->depth-- ? 0 : pass->varies_from;
    } else if ((directive_is(directive, "define") || directive_is(directive, "undef")) &&
               (defined = next_macro(c, &at, end))) {
        bool now = mentions_varying(c, at, end, false, defined->decides, &pass->changed) || pass->varies_from;
        pass->changed |= now && !defined->varies;
        defined->varies |= now;
    }
}

static struct scanner scan(const struct request_file *file) {
    return includes_scan(value_size(&file->text) ? file->text.bytes : "", value_size(&file->text));
}

static void note_definitions(struct conditionals *c, const struct request_unit *unit) {
    struct build_option option = {0};
    struct macro *macro;
    for (const char *rest = unit->options, *at; build_options_next(&rest, &option);)
        if (option.kind == BUILD_OPTION_DEFINE && (at = build_option_value(&option)) &&
            (macro = next_macro(c, &at, at + strlen(at))))
            macro->is_defined = true;
    build_option_free(&option);
    BUFFER_EACH (const struct request_file, file, &unit->files) {
        struct scanner scanner = scan(file);
        for (struct directive d; includes_next(&scanner, &d);)
            if (directive_is(&d, "define") && (macro = next_macro(c, &d.operand, d.operand + d.operand_size)))
                macro->is_defined = true;
    }
}

void conditionals_find(struct conditionals *conditionals, const struct request *request) {
    BUFFER_EACH (const struct request_unit, unit, &request->units)
        note_definitions(conditionals, unit);
    for (bool changed = true; changed;) {
        changed = false;
        BUFFER_EACH (const struct request_unit, unit, &request->units) {
            BUFFER_EACH (const struct request_file, file, &unit->files) {
                struct pass pass = {.conditionals = conditionals};
                struct scanner scanner = scan(file);
                for (struct directive directive; includes_next(&scanner, &directive);)
                    take_directive(&pass, &directive);
                changed |= pass.changed;
            }
        }
    }
}

/* Marks the files that one names: all of them if it is itself only perhaps read.  */
static void spread_from(struct conditionals *c, const struct request_unit *unit, size_t from, bool all,
                        bool *is_read) {
    const struct request_file *files = BUFFER_ITEMS(&unit->files, struct request_file);
    struct pass pass = {.conditionals = c};
    struct scanner scanner = scan(&files[from]);
    struct buffer path = {0};
    for (struct directive directive; includes_next(&scanner, &directive);) {
        take_directive(&pass, &directive);
        for (struct directive name = {0};
             (all || pass.varies_from) && includes_next_name(&directive, &name);) {
            for (size_t i = includes_path(&name, &(struct buffer){0}, &path);
                 i && i < BUFFER_COUNT(&unit->files, struct request_file); i++) {
                if (!is_read[i] && !strcmp(files[i].path + sizeof REQUEST_FOLDER, buffer_text(&path))) {
                    is_read[i] = true;
                    spread_from(c, unit, i, true, is_read);
                }
            }
        }
    }
    buffer_free(&path);
}

void conditionals_spread_reads(struct conditionals *conditionals, const struct request_unit *unit,
                               bool *is_read) {
    for (size_t i = 0; i < BUFFER_COUNT(&unit->files, struct request_file); i++)
        if (is_read[i])
            spread_from(conditionals, unit, i, false, is_read);
}
