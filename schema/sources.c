#include "schema/sources.h"

#include "core/source/includes.h"
#include "schema/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* No set has a file of this name. */
#define ABSENT "not_in_the_trace.h"

struct redirection {
    struct database *database;
    const struct sources *sources;
    uint64_t file;
    const struct buffer *text;
};

static const char *target_at(const struct redirection *r, uint64_t line) {
    uint64_t target = database_integer(
        r->database,
        DATABASE_SQL(r->database, "SELECT target FROM t_include WHERE build = ? AND file = ? AND line = ?",
                     value_number(r->sources->build), value_number(r->file), value_number(line)),
        0);
    return target && target < r->sources->count ? r->sources->files[target].name : NULL;
}

/* Format 1 has no rows for __has_include, but it means what an #include of the same name does. */
static const char *target_of_twin(const struct redirection *r, const struct directive *name) {
    struct scanner scanner = includes_scan(buffer_text(r->text), r->text->size);
    for (struct directive twin; includes_next(&scanner, &twin);)
        if (directive_is(&twin, "include") && twin.operand_size == name->operand_size &&
            !memcmp(twin.operand, name->operand, name->operand_size))
            return target_at(r, twin.line);
    return NULL;
}

static const char *included_name(void *context, const struct directive *name) {
    const char *target = target_at(context, name->line);
    if (!target && !directive_is(name, "include"))
        target = target_of_twin(context, name);
    /* What the recording did not find must not be found on this machine. */
    return target ? target : name->operand_size > 1 && name->operand[1] == '/' ? ABSENT : NULL;
}

static void redirect(struct database *database, struct sources *sources, size_t file) {
    struct buffer original = sources->files[file].text, *text = &sources->files[file].text;
    struct redirection r = {database, sources, file, &original};
    *text = (struct buffer){0};
    for (const char *name; !file && (name = target_at(&r, INCLUDES_NTH(0, sources->forced + 1)));
         sources->forced++)
        buffer_printf(text, "#include \"%s\"\n#line 1\n", name);
    const char *start =
        text->size ? includes_scan(buffer_text(&original), original.size).at : buffer_text(&original);
    includes_redirect(text, start, buffer_text(&original) + original.size - start, included_name, &r);
    if (original.failed || text->failed)
        error_set(&database->error, "%s: out of memory", database->path);
    buffer_free(&original);
}

static void name_file(struct source_file *file, uint64_t build, size_t number, const char *path) {
    const char *slash = strrchr(path, '/');
    snprintf(file->name, sizeof file->name, "program%" PRIu64 "_%zu_%.40s", build, number,
             slash ? slash + 1 : path);
    for (char *at = file->name; *at; at++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.", *at))
            *at = '_';
}

static void add_file(struct buffer *files, struct value text) {
    struct source_file *file = buffer_extend(files, sizeof *file);
    if (file)
        buffer_append(&file->text, text.bytes, value_size(&text));
}

bool sources_load(struct database *database, uint64_t build, uint64_t program, struct sources *out) {
    struct buffer files = {0};
    *out = (struct sources){.database = database};
    build = database_integer(
        database,
        DATABASE_SQL(database, "SELECT origin FROM t_source WHERE program = ?", value_number(program)),
        (int64_t)build);
    program = database_integer(
        database, DATABASE_SQL(database, "SELECT program FROM t_build WHERE id = ?", value_number(build)),
        (int64_t)program);
    sqlite3_stmt *row = DATABASE_SQL(
        database,
        "SELECT ifnull((SELECT text FROM t_file WHERE build = ? AND number = 0), text) FROM t_source"
        " WHERE program = ? AND text IS NOT NULL",
        value_number(build), value_number(program));
    if (!database_step(database, row))
        return !error_is_set(&database->error);
    add_file(&files, database_column(row, 0));
    sqlite3_reset(row); /* a statement under way would keep a writer's log from being folded in */
    row = DATABASE_SQL(
        database, "SELECT text, ifnull(path, '') FROM t_file WHERE build = ? AND number > 0 ORDER BY number",
        value_number(build));
    for (size_t number = 1; database_step(database, row); number++) {
        add_file(&files, database_column(row, 0));
        if (!files.failed)
            name_file(&BUFFER_ITEMS(&files, struct source_file)[number], build, number,
                      (const char *)sqlite3_column_text(row, 1));
    }
    out->files = BUFFER_ITEMS(&files, struct source_file);
    out->count = BUFFER_COUNT(&files, struct source_file);
    out->build = build;
    out->program = program;
    out->options = database_text(
        database, DATABASE_SQL(database, "SELECT options FROM t_build WHERE id = ?", value_number(build)));
    if (files.failed || !out->files)
        return error_set(&database->error, "%s: out of memory", database->path);
    snprintf(out->files[0].name, sizeof out->files[0].name, "program%" PRIu64 ".cl", build ? build : program);
    for (size_t i = 0; i < out->count; i++)
        redirect(database, out, i);
    return !error_is_set(&database->error);
}

void sources_free(struct sources *sources) {
    for (size_t i = 0; i < sources->count; i++)
        buffer_free(&sources->files[i].text);
    free(sources->files);
    free(sources->options);
    *sources = (struct sources){0};
}

bool sources_make(struct database *database, uint64_t build, struct value target) {
    return database_integer(
        database,
        DATABASE_SQL(
            database,
            "WITH RECURSIVE made (build) AS (SELECT build FROM t_kernel WHERE name = ?2"
            " UNION SELECT id FROM t_build WHERE ?2 IN (id || '', program || '')"
            " UNION SELECT s.origin FROM made JOIN t_build b ON b.id = build JOIN t_source s USING (program)"
            " UNION SELECT i.id FROM made JOIN t_build b ON b.id = build JOIN t_call c ON c.id = b.call"
            "  JOIN t_argset a ON a.id = c.argset, json_each(a.json, '$.input_programs') p"
            "  JOIN t_build i ON i.program = p.value WHERE json_valid(a.json))"
            " SELECT 1 FROM made JOIN t_build b ON b.id = build JOIN t_source s USING (program)"
            " WHERE s.text NOTNULL AND ?1 IN (0, build)",
            value_number(build), target),
        0);
}

void sources_each(struct database *database, bool (*visit)(void *context, const struct sources *sources),
                  void *context) {
    sqlite3_stmt *row =
        DATABASE_QUERY(database, "SELECT id, program FROM t_build UNION ALL SELECT 0, program FROM t_source"
                                 " WHERE program NOT IN (SELECT program FROM t_build WHERE program NOTNULL)");
    for (bool more = true; more && database_step(database, row);) {
        struct sources sources;
        if (sources_load(database, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), &sources) &&
            sources.count)
            more = visit(context, &sources);
        sources_free(&sources);
    }
}

bool sources_options(const struct sources *sources, const char *recorded, struct buffer *out,
                     struct error *error) {
    struct build_option option = {0};
    size_t forced = 0;
    bool whole = true;
    buffer_puts(out, sources->count > 1 ? "-I ." : "");
    while (build_options_next(&recorded, &option)) {
        if (build_option_is_portable(&option))
            buffer_printf(out, "%s%.*s", out->size && *option.text != ' ' ? " " : "", (int)option.size,
                          option.text);
        else if (sources->count && (option.kind == BUILD_OPTION_OTHER_FILE ||
                                    (option.kind == BUILD_OPTION_INCLUDE && ++forced > sources->forced)))
            whole = error_set(error, "the build option %.200s names a file that the trace does not hold",
                              buffer_text(&option.word));
    }
    build_option_free(&option);
    return whole;
}

static void store_includes(struct store *store, uint64_t build, const struct sources *sources, size_t file) {
    const struct buffer *text = &sources->files[file].text;
    struct scanner scanner = includes_scan(buffer_text(text), text->size);
    struct buffer path = {0};
    for (struct directive directive; includes_next(&scanner, &directive);)
        for (struct directive name = {0}; includes_next_name(&directive, &name);)
            for (size_t i = includes_path(&name, &(struct buffer){0}, &path); i && i < sources->count; i++)
                if (!strcmp(buffer_text(&path), sources->files[i].name))
                    store_note(store, NOTE_INCLUDE,
                               (struct value[NOTE_MAX_VALUES]){value_number(build), value_number(file),
                                                               value_number(name.line), value_number(i)});
    buffer_free(&path);
}

void sources_store(struct store *store, uint64_t build, uint64_t program, const struct sources *sources) {
    struct database *database = &store->database;
    database_run(database,
                 DATABASE_SQL(database, "DELETE FROM t_include WHERE build = ?", value_number(build)));
    for (size_t i = 0; i < sources->count; i++) {
        struct value text = value_bytes(buffer_text(&sources->files[i].text), sources->files[i].text.size);
        if (!build) {
            store_note(store, NOTE_SOURCE, (struct value[NOTE_MAX_VALUES]){value_number(program), text});
            continue;
        }
        database_run(
            database,
            DATABASE_SQL(database,
                         "INSERT INTO t_file VALUES (?, ?, NULL, ?3) ON CONFLICT DO UPDATE SET text = ?3",
                         value_number(build), value_number(i), text));
        store_includes(store, build, sources, i);
    }
}
