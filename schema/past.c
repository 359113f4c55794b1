#include "schema/past.h"

static void list(struct database *database, const char *insert, const struct buffer *ids) {
    BUFFER_EACH (const uint64_t, id, ids)
        database_run(database, DATABASE_SQL(database, insert, value_number(*id)));
}

/* The statements end with NULL. Each may use the checkpoint as ?1, its time as ?2, and the shared rows from
 * ?3 on. */
static void run_all(struct database *database, const char *const *statements, const struct past *past) {
    for (; *statements; statements++)
        database_run(database,
                     DATABASE_SQL(database, *statements, value_number(past->checkpoint),
                                  value_number(past->time), value_number(past->rows.argsets),
                                  value_number(past->rows.bindings), value_number(past->rows.bounds),
                                  value_number(past->rows.kernels)));
}

/* Other gaps stay, once for each reason: the layer may report a cause only the first time. */
#define DROP_GAPS                                                                                     \
    "DELETE FROM t_gap WHERE call < ?1 AND call NOT IN kept_calls AND (reason = '" PAST_LOST_DATA "'" \
    " OR call = (SELECT value FROM t_session WHERE key = 'checkpoint')"                               \
    " OR rowid NOT IN (SELECT max(rowid) FROM t_gap WHERE call < ?1 GROUP BY reason))"

/* An object that the checkpoint has no contents for may still hold its first ones. */
#define DROP_DATA                                                                                    \
    "DELETE FROM t_data WHERE call < ?1 AND NOT (call IN kept_calls AND role = 0 AND (memory ISNULL" \
    " OR memory IN (SELECT id FROM t_memory WHERE ifnull(released_by, ?1) >= ?1)"                    \
    " AND memory NOT IN (SELECT memory FROM t_data WHERE call = ?1)))"

void past_drop_calls(struct store *store, const struct past *past) {
    static const char *const STATEMENTS[] = {
        DROP_GAPS,
        DROP_DATA,
        "DELETE FROM t_call WHERE id < ?1 AND id NOT IN kept_calls",
        "UPDATE t_call SET start = ?2, duration = 0, overlap = 0 WHERE id < ?1 AND status NOTNULL",
        "DELETE FROM t_copy WHERE call < ?1",
        "DELETE FROM t_elided WHERE call < ?1",
        "DELETE FROM t_mark WHERE call < ?1",
        "DELETE FROM t_host_change WHERE call < ?1",
        "DELETE FROM t_memory WHERE created_by < ?1 AND created_by NOT IN kept_calls",
        "UPDATE t_session SET value = value + ?2 - (SELECT value FROM t_session WHERE key = 'start_ns') "
        "WHERE key = 'start_unix_ns'",
        "INSERT OR REPLACE INTO t_session VALUES ('checkpoint', ?1), ('start_ns', ?2)",
        NULL};
    struct database *database = &store->database;
    database_script(
        database,
        "CREATE TEMP TABLE IF NOT EXISTS kept_calls (id INTEGER PRIMARY KEY); DELETE FROM kept_calls");
    list(database, "INSERT OR IGNORE INTO kept_calls VALUES (?)", &past->calls);
    database_run(database,
                 DATABASE_SQL(database, "DELETE FROM t_gap WHERE call = ?", value_number(past->checkpoint)));
    for (size_t at = 0; !past->flaw && at < past->payloads.size;) {
        const struct data *data = (const void *)(past->payloads.data + at);
        store_data(store, data, (const struct hash *)(data + 1));
        at += past_payload_size(data);
    }
    run_all(database, STATEMENTS, past);
    if (past->flaw)
        store_note(store, NOTE_GAP,
                   (struct value[NOTE_MAX_VALUES]){value_number(past->checkpoint), value_text(past->flaw)});
    store_commit(store);
}

#define OLD_ARGSETS "(SELECT argset FROM t_call WHERE id <= ?1)"
#define OLD_BUILDS "(SELECT id FROM t_build WHERE call < ?1 AND call NOT IN kept_calls)"

void past_drop_rows(struct store *store, const struct past *past) {
    static const char *const STATEMENTS[] = {
        "DELETE FROM t_timing WHERE call < ?1",
        "DELETE FROM t_overtaken WHERE call < ?1",
        "DELETE FROM t_host_address WHERE call < ?1",
        "DELETE FROM t_host_held WHERE call < ?1",
        "DELETE FROM t_argset WHERE id <= ?3 AND id NOT IN " OLD_ARGSETS
        " AND id NOT IN (SELECT json_of FROM t_argset WHERE json_of AND id IN " OLD_ARGSETS ")",
        "DELETE FROM t_binding WHERE binding <= ?4",
        "DELETE FROM t_bound WHERE id <= ?5",
        "DELETE FROM t_kernel WHERE id <= ?6 AND id NOT IN kept_kernels",
        "DELETE FROM t_parameter WHERE kernel NOT IN (SELECT id FROM t_kernel)",
        "DELETE FROM t_file WHERE build IN " OLD_BUILDS,
        "DELETE FROM t_include WHERE build IN " OLD_BUILDS,
        "DELETE FROM t_parsed WHERE build IN " OLD_BUILDS,
        "DELETE FROM t_parsed_kernel WHERE build IN " OLD_BUILDS,
        "DELETE FROM t_parsed_parameter WHERE build IN " OLD_BUILDS,
        "DELETE FROM t_source WHERE program IN (SELECT program FROM t_build WHERE id IN " OLD_BUILDS
        ") AND program NOT IN kept_programs",
        "DELETE FROM t_build WHERE id IN " OLD_BUILDS,
        NULL};
    struct database *database = &store->database;
    database_script(
        database,
        "CREATE TEMP TABLE IF NOT EXISTS kept_kernels (id INTEGER PRIMARY KEY); DELETE FROM kept_kernels;"
        "CREATE TEMP TABLE IF NOT EXISTS kept_programs (id INTEGER PRIMARY KEY); DELETE FROM kept_programs");
    list(database, "INSERT OR IGNORE INTO kept_kernels VALUES (?)", &past->kernels);
    list(database, "INSERT OR IGNORE INTO kept_programs VALUES (?)", &past->programs);
    run_all(database, STATEMENTS, past);
    store_commit(store);
}

void past_free(struct past *past) {
    buffer_free(&past->calls);
    buffer_free(&past->kernels);
    buffer_free(&past->programs);
    buffer_free(&past->payloads);
}
