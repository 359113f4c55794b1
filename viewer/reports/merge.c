#include "viewer/reports/merge.h"

#include "schema/conclusions.h"
#include "viewer/reports/findings.h"

/* The declared types are kept, so that comparisons convert as they do in one trace. The index serves joins,
 * which are nearly all on the trace and a view's first column. */
static void create_table(struct database *merged, const char *view, sqlite3_stmt *rows) {
    sqlite3_str *sql = sqlite3_str_new(merged->db);
    sqlite3_str_appendf(sql, "CREATE TABLE %s (trace TEXT", view);
    for (int i = 0; i < sqlite3_column_count(rows); i++) {
        const char *type = sqlite3_column_decltype(rows, i);
        sqlite3_str_appendf(sql, ", \"%w\" \"%w\"", sqlite3_column_name(rows, i), type ? type : "BLOB");
    }
    sqlite3_str_appendf(sql, "); CREATE INDEX %s_key ON %s (trace, \"%w\")", view, view,
                        sqlite3_column_name(rows, 0));
    database_script(merged, sqlite3_str_value(sql));
    sqlite3_free(sqlite3_str_finish(sql));
}

static void copy_rows(struct database *merged, const char *view, struct database *source,
                      sqlite3_stmt *rows) {
    int columns = sqlite3_column_count(rows);
    sqlite3_str *sql = sqlite3_str_new(merged->db);
    sqlite3_str_appendf(sql, "INSERT INTO %s VALUES (%Q", view, source->path);
    for (int i = 0; i < columns; i++)
        sqlite3_str_appendall(sql, ", ?");
    sqlite3_str_appendall(sql, ")");
    sqlite3_stmt *insert = database_format(merged, "%z", sqlite3_str_finish(sql));
    while (!error_is_set(&merged->error) && database_step(source, rows)) {
        for (int i = 0; i < columns; i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i));
        database_run(merged, insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

static void merge_trace(struct database *merged, const char *path, bool first, const char *sql) {
    struct trace *trace = conclusions_open(path, &merged->error);
    if (!trace)
        return;
    findings_define_view(trace, sql);
    struct database *source = &trace->database;
    sqlite3_stmt *views = DATABASE_QUERY(
        source, "SELECT name FROM temp.sqlite_schema WHERE type = 'view' AND name NOT GLOB 't_*'");
    while (database_step(source, views)) {
        const char *view = (const char *)sqlite3_column_text(views, 0);
        bool wanted = strcasestr(sql, view);
        sqlite3_stmt *rows = first || wanted ? database_format(source, "SELECT * FROM %s", view) : NULL;
        if (rows && first)
            create_table(merged, view, rows);
        if (rows && wanted)
            copy_rows(merged, view, source, rows);
        sqlite3_finalize(rows);
    }
    trace_ok(trace, &merged->error);
    trace_close(trace);
}

bool merge_traces(struct database *merged, char *const *paths, size_t count, const char *sql) {
    /* A database with no name lies in memory until it grows large, and is gone once closed. */
    *merged = (struct database){.path = strdup("the merged traces")};
    if (sqlite3_open("", &merged->db) != SQLITE_OK)
        return database_fail(merged);
    database_script(merged, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536; BEGIN");
    for (size_t i = 0; i < count && !error_is_set(&merged->error); i++)
        merge_trace(merged, paths[i], i == 0, sql);
    return database_script(merged, "COMMIT; ANALYZE; PRAGMA query_only = ON");
}
