#include "viewer/reports/query.h"

#include "schema/conclusions.h"
#include "viewer/reports/findings.h"
#include "viewer/reports/merge.h"

/* Refuses what sqlite3_stmt_readonly() lets through. */
static int authorize(void *context, int action, const char *name, const char *argument, const char *schema,
                     const char *view) {
    static const char *const PRAGMAS[] = {"table_info", "table_xinfo", "table_list", "integrity_check"};
    (void)context, (void)argument, (void)schema, (void)view;
    for (size_t i = 0; action == SQLITE_PRAGMA && i < COUNT_OF(PRAGMAS); i++)
        if (!sqlite3_stricmp(name, PRAGMAS[i]))
            return SQLITE_OK;
    return action == SQLITE_PRAGMA || action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                   action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT
               ? SQLITE_DENY
               : SQLITE_OK;
}

static bool refuse_sql(struct database *database) {
    char cause[sizeof database->error.text];
    snprintf(cause, sizeof cause, "%s", sqlite3_errmsg(database->db));
    for (char *end = cause; (end = strchr(end, '\n'));)
        *end = ' ';
    return error_set(&database->error, "bad SQL: %s", cause);
}

static bool prepare(struct database *database, const char *sql, sqlite3_stmt **statement) {
    sqlite3_db_config(database->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_set_authorizer(database->db, authorize, NULL);
    int result = sqlite3_prepare_v2(database->db, sql, -1, statement, &sql);
    if (result == SQLITE_AUTH || (*statement && !sqlite3_stmt_readonly(*statement)))
        return error_set(&database->error, "query only reads: the SQL must be a SELECT");
    if (result != SQLITE_OK)
        return result == SQLITE_ERROR ? refuse_sql(database) : database_fail(database);
    if (!*statement)
        return error_set(&database->error, "bad SQL: there is no statement");
    sqlite3_stmt *next = NULL;
    bool alone = sqlite3_prepare_v2(database->db, sql, -1, &next, NULL) == SQLITE_OK && !next;
    sqlite3_finalize(next);
    return alone || error_set(&database->error, "bad SQL: give one statement at a time");
}

static bool run(struct database *database, const char *sql, enum rows_format format, FILE *out,
                struct error *error) {
    sqlite3_stmt *statement = NULL;
    if (!error_is_set(&database->error) && prepare(database, sql, &statement))
        rows_print(database, statement, format, out);
    sqlite3_finalize(statement);
    *error = database->error;
    return !error_is_set(error);
}

bool query_print(char *const *paths, size_t count, const char *sql, enum rows_format format, FILE *out,
                 struct error *error) {
    if (count == 1) {
        struct trace *trace = conclusions_open(paths[0], error);
        if (trace)
            findings_define_view(trace, sql);
        bool done = trace && run(&trace->database, sql, format, out, error);
        trace_close(trace);
        return done;
    }
    struct database merged;
    merge_traces(&merged, paths, count, sql);
    bool done = run(&merged, sql, format, out, error);
    database_close(&merged);
    return done;
}
