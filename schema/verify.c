#include "schema/verify.h"

#include "schema/definitions.h"
#include "schema/walk.h"

#include <stdlib.h>

/* Fails if the query gives a text, which says what is wrong. */
static void expect_nothing(struct database *database, const char *sql) {
    char *damage = database_text(database, DATABASE_QUERY(database, sql));
    if (damage)
        database_damaged(database, "%s", damage);
    free(damage);
}

static char *describe(struct database *database, struct value name) {
    return database_text(
        database, DATABASE_SQL(database,
                               "SELECT iif(type = 'view', type, (SELECT group_concat(name || type || pk"
                               " || hidden) FROM pragma_table_xinfo(?1, 'main')))"
                               " FROM main.sqlite_schema WHERE name = ?1",
                               name));
}

/* Readers use their own views, so those of an older format do not matter. */
static void verify_schema(struct trace *trace) {
    struct database *database = &trace->database;
    struct database model = {.path = strdup("the schema")};
    if (sqlite3_open(":memory:", &model.db) != SQLITE_OK)
        database_fail(&model);
    const char *newer = definitions_after(trace->format);
    database_script(&model, *newer ? strndupa(tables_sql, newer - tables_sql) : tables_sql);
    database_script(&model, *newer ? "" : views_sql);
    sqlite3_stmt *row = DATABASE_QUERY(&model, "SELECT name, type FROM sqlite_schema WHERE type <> 'index'");
    while (database_step(&model, row)) {
        char *expected = describe(&model, database_column(row, 0));
        char *found = describe(database, database_column(row, 0));
        if (expected && (!found || strcmp(expected, found) != 0))
            database_damaged(database, "the %s %s is missing or altered", sqlite3_column_text(row, 1),
                             sqlite3_column_text(row, 0));
        free(expected);
        free(found);
    }
    if (error_is_set(&model.error))
        error_set(&database->error, "%s", model.error.text);
    database_close(&model);
}

static uint64_t verify_calls(struct trace *trace) {
    struct walk walk;
    uint64_t count = 0;
    for (walk_start(&walk, trace, 0); walk_next(&walk);)
        count += call_is_programs(&walk.call);
    walk_end(&walk);
    expect_nothing(
        &trace->database,
        "SELECT 'the arguments of a call are not JSON' FROM t_argset a"
        " WHERE NOT json_valid(coalesce(json, (SELECT json FROM t_argset WHERE id = a.json_of), ''))");
    return count;
}

/* Each chunk is unpacked once, however many payloads share it. */
static void verify_payloads(struct trace *trace, struct verified *verified) {
    struct payload payload = {0};
    struct table seen = {0};
    while (trace_next_payload(trace, &payload)) {
        for (size_t i = 0; i < chunk_count(payload.data.size); i++) {
            struct hash hash = payload_hash(&payload, i);
            uint64_t size = chunk_size(payload.data.size, i);
            uint64_t key = hash_bytes((uint64_t[]){hash.low, hash.high, size}, 3 * sizeof size).low;
            if (!table_get(&seen, key) && trace_chunk(trace, hash, size))
                table_put(&seen, key, trace);
        }
        verified->payloads++;
        verified->bytes += payload.data.size;
    }
    if (database_integer(&trace->database, DATABASE_QUERY(&trace->database, "SELECT count(*) FROM t_data"),
                         0) != (int64_t)verified->payloads)
        database_damaged(&trace->database, "a payload belongs to no call");
    table_free(&seen, NULL);
    payload_free(&payload);
}

/* SQLite reports a page that it had no memory for in the same list as a damaged one. */
static void verify_structure(struct database *database) {
    char *report = database_text(database, DATABASE_QUERY(database, "PRAGMA main.integrity_check(1)"));
    for (char *at = report; at && (at = strchr(at, '\n'));)
        *at = ' ';
    if (report && (strstr(report, "error code=7") || strstr(report, "out of memory")))
        error_set(&database->error, "%s: out of memory", database->path);
    else if (report && strcmp(report, "ok") != 0)
        database_damaged(database, "%s", report);
    free(report);
}

struct verified verify_trace(struct trace *trace) {
    /* The schema comes first: the integrity check evaluates whatever expressions the tables hold. */
    verify_schema(trace);
    expect_nothing(
        &trace->database,
        "SELECT s.name || ' has a computed column or index' FROM main.sqlite_schema s WHERE type = 'table'"
        " AND (EXISTS (SELECT 1 FROM pragma_table_xinfo(s.name, 'main') WHERE hidden) OR EXISTS (SELECT 1"
        " FROM pragma_index_list(s.name, 'main') i, pragma_index_xinfo(i.name, 'main') WHERE partial OR cid "
        "= -2))");
    verify_structure(&trace->database);
    struct verified verified = {.calls = verify_calls(trace)};
    verify_payloads(trace, &verified);
    return verified;
}

static bool stays_in_wal(struct database *database, const char *pragma) {
    char *mode = database_text(database, DATABASE_QUERY(database, pragma));
    bool wal = mode && !strcmp(mode, "wal");
    free(mode);
    return wal;
}

bool verify_has_log(struct trace *trace) {
    return stays_in_wal(&trace->database, "PRAGMA main.journal_mode");
}

bool verify_recover(const char *path, struct error *error) {
    struct trace *trace = trace_open(path, error);
    bool has_log = trace && verify_has_log(trace);
    trace_close(trace);
    if (!has_log)
        return !error_is_set(error);
    /* Leaving WAL needs the file to itself, and a writer holds it for as long as it records. */
    struct database database;
    database_open(&database, path, SQLITE_OPEN_READWRITE);
    if (!database_script(&database, "PRAGMA application_id") && database_lacks_sharing(&database))
        database_reopen_unshared(&database, SQLITE_OPEN_READWRITE);
    if (stays_in_wal(&database, "PRAGMA journal_mode = MEMORY") ||
        sqlite3_errcode(database.db) == SQLITE_BUSY)
        error_set(error, "cannot recover %s: it is still being recorded, or another program has it open",
                  path);
    else if (error_is_set(&database.error))
        error_set(error, "cannot recover %s", database.error.text);
    database_close(&database);
    return !error_is_set(error);
}
