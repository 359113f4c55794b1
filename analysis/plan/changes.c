#include "analysis/plan/changes.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/plan/argument_changes.h"
#include "core/base/hash.h"
#include "schema/lookup.h"

static const char *item(const struct buffer *list, size_t index) {
    return index < BUFFER_COUNT(list, char *) ? BUFFER_ITEMS(list, char *)[index] : NULL;
}

static struct buffer copy_list(const struct buffer *list) {
    struct buffer copy = {0};
    buffer_append(&copy, list->data, list->size);
    return copy;
}

struct changes changes_copy(const struct changes *changes) {
    return (struct changes){copy_list(&changes->build_options),
                            copy_list(&changes->dropped_options),
                            copy_list(&changes->local_sizes),
                            copy_list(&changes->arguments),
                            changes->sources,
                            copy_list(&changes->banned_options),
                            changes->prelude};
}

void changes_free(struct changes *changes) {
    buffer_free(&changes->build_options);
    buffer_free(&changes->dropped_options);
    buffer_free(&changes->local_sizes);
    buffer_free(&changes->arguments);
    buffer_free(&changes->banned_options);
}

/* The length of the KERNEL or PROGRAM in "KERNEL=OPTIONS", or 0 if they are for every build. */
static size_t target_length(const char *given) {
    size_t length = 0;
    while (isalnum((unsigned char)given[length]) || given[length] == '_')
        length++;
    return given[length] == '=' ? length : 0;
}

bool changes_edit_file(const struct changes *changes, struct source_file *file, struct error *error) {
    if (!changes->sources)
        return false;
    struct buffer path = {0}, text = {0};
    buffer_printf(&path, "%s/%s", changes->sources, file->name);
    bool found = buffer_read_file(&text, buffer_text(&path));
    if (!found && errno != ENOENT)
        error_set(error, "cannot read %s: %s", path.data, strerror(errno));
    bool edited = found && strcmp(buffer_text(&text), buffer_text(&file->text)) != 0;
    if (edited) {
        buffer_clear(&file->text);
        buffer_puts(&file->text,
                    buffer_text(&text) + (strncmp(buffer_text(&text), "\xEF\xBB\xBF", 3) ? 0 : 3));
    }
    buffer_free(&path);
    buffer_free(&text);
    return edited;
}

/* "-DN" drops "-D N=2" too. */
static bool drops(const char *given, const struct build_option *option) {
    struct build_option dropped = {0};
    const char *word = buffer_text(&option->word);
    bool same =
        build_options_next(&given, &dropped) &&
        !strncmp(word, buffer_text(&dropped.word), dropped.word.size) &&
        (!word[dropped.word.size] || word[dropped.word.size] == '=' || dropped.word.size == option->value_at);
    build_option_free(&dropped);
    return same;
}

bool changes_options(const struct changes *changes, const struct sources *sources, const char *recorded,
                     struct buffer *out, struct buffer *dropped, struct error *error) {
    struct buffer kept = {0};
    struct build_option option = {0};
    while (build_options_next(&recorded, &option)) {
        bool is_dropped = false;
        for (size_t i = 0; item(&changes->dropped_options, i); i++)
            is_dropped |= drops(item(&changes->dropped_options, i), &option);
        if (is_dropped)
            buffer_printf(dropped, "%s%s", dropped->size ? " " : "", buffer_text(&option.word));
        else
            buffer_append(&kept, option.text, option.size);
    }
    bool whole = sources_options(sources, buffer_text(&kept), out, error);
    for (size_t i = 0; sources->count && item(&changes->build_options, i); i++) {
        const char *given = item(&changes->build_options, i);
        size_t length = target_length(given);
        if (!length || sources_make(sources->database, sources->build, value_bytes(given, length)))
            buffer_printf(out, "%s%s", out->size ? " " : "", given + length + !!length);
    }
    for (size_t i = 0; out->size && item(&changes->banned_options, i); i++)
        for (char *at; (at = strstr(out->data, item(&changes->banned_options, i)));)
            memset(at, ' ', strlen(item(&changes->banned_options, i)));
    build_option_free(&option);
    buffer_free(&kept);
    return whole;
}

static void change_set(const void *changes, struct sources *sources, struct buffer *options) {
    struct buffer dropped = {0};
    struct error ignored = {0}; /* the replay meets it too */
    for (size_t i = 0; i < sources->count; i++)
        changes_edit_file(changes, &sources->files[i], &ignored);
    changes_options(changes, sources, sources->options, options, &dropped, &ignored);
    buffer_free(&dropped);
}

struct source_change changes_of_source(const struct changes *changes) {
    return (struct source_change){change_set, changes};
}

void changes_widen_facts(const struct changes *changes, struct trace *trace) {
    if (changes_affect_builds(changes))
        trace->parsing.change = changes_of_source(changes);
}

/* KERNEL=X[,Y[,Z]], or KERNEL=auto. */
static bool parse_local_size(const char *text, size_t *name_length, uint64_t sizes[3]) {
    const char *at = strchr(text, '=');
    *name_length = at ? (size_t)(at - text) : 0;
    sizes[0] = 0;
    sizes[1] = sizes[2] = 1;
    if (!at || !*name_length || !strcmp(at, "=auto"))
        return *name_length;
    for (int i = 0; i < 3 && *at == (i ? ',' : '='); i++) {
        char *end;
        if (at[1] < '1' || at[1] > '9')
            return false;
        sizes[i] = strtoul(at + 1, &end, 10);
        at = end;
    }
    return !*at;
}

const char *changes_apply_local_size(const struct changes *changes, const struct objects *objects,
                                     struct call *call, uint64_t sizes[3]) {
    const struct kernel *kernel = objects_launched(objects, call);
    size_t dimensions = value_items(call_input(call, ROLE_GLOBAL_SIZE));
    for (size_t i = BUFFER_COUNT(&changes->local_sizes, char *), length;
         kernel && dimensions && dimensions <= 3 && i--;) {
        const char *rule = item(&changes->local_sizes, i);
        if (parse_local_size(rule, &length, sizes) && strlen(kernel->name) == length &&
            !strncmp(rule, kernel->name, length)) {
            call_set(call, ROLE_LOCAL_SIZE, sizes[0] ? value_list(sizes, dimensions) : VALUE_OF_NULL);
            return rule;
        }
    }
    return NULL;
}

static void check_local_size(const char *rule, struct database *database, struct error *error) {
    size_t length;
    uint64_t sizes[3];
    if (!parse_local_size(rule, &length, sizes))
        error_set(error, "--local-size needs KERNEL=X,Y,Z or KERNEL=auto, not '%s'", rule);
    else if (!database_integer(
                 database,
                 DATABASE_SQL(database, "SELECT 1 FROM launches WHERE kernel = ?", value_bytes(rule, length)),
                 0))
        error_set(error, "--local-size: the trace launches no kernel '%.*s'", (int)length, rule);
}

static void check_dropped(const char *given, struct database *database, struct error *error) {
    struct build_option option = {0};
    bool found = false;
    sqlite3_stmt *row = DATABASE_QUERY(database, "SELECT DISTINCT options FROM programs");
    while (!found && database_step(database, row))
        for (const char *options = (const char *)sqlite3_column_text(row, 0);
             !found && build_options_next(&options, &option);)
            found = drops(given, &option);
    if (!found)
        error_set(
            error,
            "--drop-build-option: no build of the trace has '%s'; the `programs` view lists their options",
            given);
    else if (option.kind == BUILD_OPTION_FOLDER || option.kind == BUILD_OPTION_INCLUDE)
        error_set(
            error,
            "--drop-build-option: the files that '%s' found come from the trace; change them with --sources",
            given);
    build_option_free(&option);
}

static uint64_t key_of(const char *name) {
    return hash_bytes(name, strlen(name)).low | 1;
}

static bool add_names(void *names, const struct sources *sources) {
    for (size_t i = 0; i < sources->count; i++)
        table_put(names, key_of(sources->files[i].name), names);
    return true;
}

/* What an editor leaves beside a file. */
static int is_no_backup(const struct dirent *entry) {
    return fnmatch("@(.*|#*#|*~|*.bak|*.orig)", entry->d_name, FNM_EXTMATCH) != 0;
}

static void check_sources(const char *folder, struct trace *trace, struct error *error) {
    struct table names = {0};
    struct dirent **entries;
    int count = scandir(folder, &entries, is_no_backup, alphasort);
    sources_each(&trace->database, add_names, &names);
    if (count < 0)
        error_set(error, "--sources %s: %s", folder, strerror(errno));
    if (count == 0)
        error_set(error, "%s holds no file of this trace; `cltape export --format sources` writes them",
                  folder);
    for (int i = 0; i < count; i++) {
        if (!table_get(&names, key_of(entries[i]->d_name)))
            error_set(error,
                      "%s/%s is no file of this trace, and would be ignored: give it the name that "
                      "`cltape export --format sources` does, or move it away",
                      folder, entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    table_free(&names, NULL);
}

bool changes_check(const struct changes *changes, struct trace *trace, struct error *error) {
    struct error found = {0};
    for (size_t i = 0; item(&changes->local_sizes, i); i++)
        check_local_size(item(&changes->local_sizes, i), &trace->database, &found);
    for (size_t i = 0; item(&changes->dropped_options, i); i++)
        check_dropped(item(&changes->dropped_options, i), &trace->database, &found);
    for (size_t i = 0; item(&changes->build_options, i); i++) {
        const char *given = item(&changes->build_options, i);
        size_t length = target_length(given);
        if (length && !sources_make(&trace->database, 0, value_bytes(given, length)))
            error_set(&found, "--build-options: the trace has the source of no kernel or program '%.*s'",
                      (int)length, given);
    }
    argument_changes_check(&changes->arguments, trace, &found);
    if (changes->sources)
        check_sources(changes->sources, trace, &found);
    return trace_ok(trace, error) && (!error_is_set(&found) || error_set(error, "%s", found.text));
}
