#include "schema/sources.h"

#include "core/includes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct redirection {
    struct database *database;
    const struct sources *sources;
    uint64_t build, file;
};

static const char *included_name(void *context, uint64_t line) {
    struct redirection *r = context;
    uint64_t target = database_integer(
        r->database,
        DATABASE_SQL(r->database, "SELECT target FROM t_include WHERE build = ? AND file = ? AND line = ?",
                     value_number(r->build), value_number(r->file), value_number(line)),
        0);
    return target && target < r->sources->count ? r->sources->files[target].name : NULL;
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

bool sources_load(struct trace *trace, uint64_t build, uint64_t program, struct sources *out) {
    struct database *database = &trace->database;
    struct buffer files = {0};
    *out = (struct sources){0};
    build = database_integer(
        database,
        DATABASE_SQL(database, "SELECT origin FROM t_source WHERE program = ?", value_number(program)),
        (int64_t)build);
    program = database_integer(
        database, DATABASE_SQL(database, "SELECT program FROM t_build WHERE id = ?", value_number(build)),
        (int64_t)program);
    sqlite3_stmt *row = DATABASE_SQL(
        database, "SELECT text FROM t_source WHERE program = ? AND text IS NOT NULL", value_number(program));
    if (!database_step(database, row))
        return !error_is_set(&database->error);
    add_file(&files, database_column(row, 0));
    row = DATABASE_SQL(database, "SELECT text, ifnull(path, '') FROM t_file WHERE build = ? ORDER BY number",
                       value_number(build));
    for (size_t number = 1; database_step(database, row); number++) {
        add_file(&files, database_column(row, 0));
        if (!files.failed)
            name_file(&BUFFER_ITEMS(&files, struct source_file)[number], build, number,
                      (const char *)sqlite3_column_text(row, 1));
    }
    out->files = BUFFER_ITEMS(&files, struct source_file);
    out->count = BUFFER_COUNT(&files, struct source_file);
    out->options = database_text(
        database, DATABASE_SQL(database, "SELECT options FROM t_build WHERE id = ?", value_number(build)));
    if (files.failed || !out->files)
        return error_set(&database->error, "%s: out of memory", database->path);
    snprintf(out->files[0].name, sizeof out->files[0].name, "program%" PRIu64 ".cl", build ? build : program);
    for (size_t i = 0; out->count > 1 && i < out->count; i++) {
        struct buffer original = out->files[i].text;
        out->files[i].text = (struct buffer){0};
        includes_redirect(&out->files[i].text, buffer_text(&original), original.size, included_name,
                          &(struct redirection){database, out, build, i});
        buffer_free(&original);
    }
    return !error_is_set(&database->error);
}

void sources_free(struct sources *sources) {
    for (size_t i = 0; i < sources->count; i++)
        buffer_free(&sources->files[i].text);
    free(sources->files);
    free(sources->options);
    *sources = (struct sources){0};
}
