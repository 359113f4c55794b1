#include "analysis/settings_file.h"

#include "core/base/message.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef HAVE_INIH
#include <ini.h>
#endif

enum { MOST_BYTES = 1 << 20, LONGEST_SECTION = 48 };

struct reader {
    struct settings_file *file;
    FILE *stream;
    int line, section_line;
    bool is_section_new;
    struct error problem;
};

static struct buffer loaded; /* struct settings_file * */

#ifdef HAVE_INIH
/* Counts the lines for the library, and takes off their indents, which it would read as more of the last
 * value. */
static char *read_line(char *text, int room, void *context) {
    struct reader *r = context;
    if (error_is_set(&r->problem) || !fgets(text, room, r->stream))
        return NULL;
    r->line++;
    if (ftell(r->stream) > MOST_BYTES)
        error_set(&r->problem, "a settings file can have 1 MiB at most");
    else if (!strchr(text, '\n') && !feof(r->stream))
        error_set(&r->problem,
                  "a line can have %d bytes at most, and no NUL; repeat `reason =` for a longer one",
                  room - 3);
    memmove(text, text + strspn(text, " \t"), strlen(text + strspn(text, " \t")) + 1);
    if (text[strspn(text, "\xEF\xBB\xBF")] == '[') {
        r->is_section_new = true;
        r->section_line = r->line;
    }
    return error_is_set(&r->problem) ? NULL : text;
}

static double take_number(struct reader *r, const char *key, const char *text) {
    char *end;
    double number = strtod(text, &end);
    if (*end == ',')
        error_set(&r->problem, "%s has a decimal comma in '%s': write a point", key, text);
    else if (end == text || *end || !isfinite(number) || number < 0 || number > 0x1p63)
        error_set(&r->problem, "%s needs a number of 0 or more, not '%s'", key, text);
    return error_is_set(&r->problem) ? 0 : number;
}

static void take_type(struct reader *r, struct tolerance *tolerance, const char *text) {
    const char *name = strchr(text, '=');
    name = name ? name + 1 + strspn(name + 1, " ") : "";
    struct type_override *type = buffer_extend(&tolerance->types, sizeof *type);
    if (!type || !(type->target = strndup(text, strcspn(text, " ="))))
        message_out_of_memory();
    type->element = element_from_name(name);
    if (type->element.type == ELEMENT_BYTES && strcmp(name, "bytes") != 0)
        error_set(&r->problem, "type needs PARAMETER=TYPE, with a type such as float4, not '%s'", text);
}

static void take_kernel_key(struct reader *r, struct tolerance *tolerance, const char *key,
                            const char *text) {
    if (!strcasecmp(key, "rtol")) {
        tolerance->rtol = take_number(r, key, text);
        tolerance->has_rtol = true;
    } else if (!strcasecmp(key, "atol")) {
        tolerance->atol = take_number(r, key, text);
        tolerance->has_atol = true;
    } else if (!strcasecmp(key, "ulp")) {
        tolerance->ulp = (uint64_t)take_number(r, key, text);
        tolerance->has_ulp = true;
    } else if (!strcasecmp(key, "exact") &&
               !fnmatch("@(true|yes|1|false|no|0)", text, FNM_EXTMATCH | FNM_CASEFOLD)) {
        tolerance->exact = strchr("tTyY1", *text);
    } else if (!strcasecmp(key, "type")) {
        take_type(r, tolerance, text);
    } else {
        error_set(&r->problem,
                  "[kernel] takes rtol, atol, ulp, type, and exact = true or false; not '%s = %s'", key,
                  text);
    }
}

static void take_waiver_key(struct reader *r, struct waiver *waiver, const char *key, const char *text) {
    char **pattern = !strcasecmp(key, "trace")    ? &waiver->trace
                     : !strcasecmp(key, "device") ? &waiver->device
                     : !strcasecmp(key, "kernel") ? &waiver->kernel
                     : !strcasecmp(key, "rule")   ? &waiver->rule
                                                  : NULL;
    if (!strcasecmp(key, "reason"))
        buffer_printf(&waiver->reason, "%s%s", waiver->reason.size ? " " : "", text);
    else if (!pattern)
        error_set(&r->problem, "[waive] takes trace, device, kernel, rule and reason; not '%s'", key);
    else if (*pattern)
        error_set(&r->problem, "%s is given twice; write a second waiver, or a pattern such as @(a|b)", key);
    else
        *pattern = message_copy(text);
}

static int take_key(void *context, const char *section, const char *key, const char *text) {
    struct reader *r = context;
    section += strspn(section, " ");
    size_t length = strcspn(section, " \t");
    const char *name = section + length + strspn(section + length, " \t");
    bool is_kernel = length == strlen("kernel") && !strncasecmp(section, "kernel", length),
         is_waiver = length == strlen("waive") && !strncasecmp(section, "waive", length);
    if ((!is_kernel && !is_waiver) || !*name || strlen(section) > LONGEST_SECTION) {
        r->line = *section ? r->section_line : r->line;
        return error_set(
            &r->problem,
            "a key belongs under [kernel PATTERN] or [waive NAME], of up to %d bytes; not under [%s]",
            LONGEST_SECTION, section);
    }
    struct buffer *list = is_kernel ? &r->file->kernels : &r->file->waivers;
    size_t size = is_kernel ? sizeof(struct kernel_settings) : sizeof(struct waiver);
    if (r->is_section_new && is_kernel)
        buffer_append(list, &(struct kernel_settings){.pattern = message_copy(name)}, size);
    else if (r->is_section_new)
        buffer_append(list, &(struct waiver){message_copy(name), .line = r->section_line}, size);
    if (!list->data || list->size < size)
        message_out_of_memory();
    r->is_section_new = false;
    void *last = list->data + list->size - size;
    if (is_kernel)
        take_kernel_key(r, &((struct kernel_settings *)last)->tolerance, key, text);
    else
        take_waiver_key(r, last, key, text);
    return !error_is_set(&r->problem);
}

static void parse(struct reader *r) {
    int line = ini_parse_stream(read_line, r, take_key, r);
    if (line && (line < r->section_line || !error_is_set(&r->problem))) {
        r->problem = (struct error){"expected [SECTION] or KEY = VALUE"};
        r->line = line;
    }
}
#else
static void parse(struct reader *r) {
    error_set(&r->problem, "cltape was built without libinih-dev, and cannot read settings files");
}
#endif

static void finish_waivers(struct reader *r) {
    size_t count = BUFFER_COUNT(&r->file->waivers, struct waiver);
    struct waiver_use *use =
        mmap(NULL, (count + 1) * sizeof *use, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (use == MAP_FAILED)
        message_out_of_memory();
    BUFFER_EACH (struct waiver, waiver, &r->file->waivers) {
        waiver->use = use++;
        if (waiver->reason.size || error_is_set(&r->problem))
            continue;
        r->line = waiver->line;
        error_set(&r->problem, "the waiver %s needs a reason", waiver->name);
    }
}

static const struct settings_file *read_file(const char *path, bool is_optional, struct error *error) {
    BUFFER_EACH (struct settings_file *, file, &loaded)
        if (!strcmp((*file)->path, path))
            return *file;
    struct reader reader = {.stream = fopen(path, "re")};
    if (!reader.stream) {
        if (!is_optional || (errno != ENOENT && errno != ENOTDIR))
            error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    reader.file = message_allocate(sizeof *reader.file);
    reader.file->path = message_copy(path);
    buffer_append(&loaded, &reader.file, sizeof(struct settings_file *));
    parse(&reader);
    if (ferror(reader.stream))
        error_set(&reader.problem, "%s", strerror(errno));
    fclose(reader.stream);
    finish_waivers(&reader);
    return !error_is_set(&reader.problem) ||
                   error_set(error, "%s, line %d: %s", path, reader.line, reader.problem.text)
               ? reader.file
               : NULL;
}

const struct settings_file *settings_file_load(const char *given, const char *trace, struct error *error) {
    struct buffer path = {0};
    char *copy = message_copy(trace);
    buffer_printf(&path, "%s/cltape.ini", dirname(copy));
    const struct settings_file *file = read_file(given ? given : buffer_text(&path), !given, error);
    buffer_free(&path);
    free(copy);
    return file;
}

const struct settings_file *settings_file_next(const struct settings_file *previous) {
    bool is_next = !previous;
    BUFFER_EACH (struct settings_file *, file, &loaded) {
        if (is_next)
            return *file;
        is_next = *file == previous;
    }
    return NULL;
}

static bool has_bounds(const struct tolerance *tolerance) {
    return tolerance->exact || tolerance->has_ulp || tolerance->has_rtol || tolerance->has_atol;
}

const struct tolerance *settings_file_tolerance(const struct tolerance *asked, const char *kernel) {
    const struct tolerance *found = asked;
    if (!asked->file || !kernel || has_bounds(asked))
        return asked;
    BUFFER_EACH (const struct kernel_settings, section, &asked->file->kernels)
        if (has_bounds(&section->tolerance) && !fnmatch(section->pattern, kernel, FNM_EXTMATCH))
            found = &section->tolerance;
    return found;
}
