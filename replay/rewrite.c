#include "replay/rewrite.h"

#include "schema/store.h"

static void copy_rows(struct trace *from, const char *select, struct database *to, const char *insert) {
    sqlite3_stmt *row = DATABASE_QUERY(&from->database, select);
    while (database_step(&from->database, row)) {
        struct value values[8];
        int count = sqlite3_column_count(row);
        for (int i = 0; i < count; i++)
            values[i] = database_column(row, i);
        database_run(to, database_prepare(to, insert, values, count, 0));
    }
}

static void copy_results(struct trace *results, struct store *store) {
    struct payload payload = {0};
    while (trace_next_payload(results, &payload)) {
        for (size_t i = 0; i < chunk_count(payload.data.size); i++) {
            size_t size = chunk_size(payload.data.size, i);
            const void *bytes = store_has_chunk(store, payload_hash(&payload, i))
                                    ? NULL
                                    : trace_chunk(results, payload_hash(&payload, i), size);
            if (bytes)
                store_chunk(store, payload_hash(&payload, i), bytes, size);
        }
        store_data(store, &payload.data, BUFFER_ITEMS(&payload.hashes, struct hash));
        if (payload.data.size > CHUNK_SIZE)
            store_commit(store);
    }
    payload_free(&payload);
}

static void copy_findings(const struct pass_report *report, struct store *store) {
    struct database *database = &store->database;
    for (const struct finding *f = report->findings; f < report->findings + report->finding_count; f++) {
        if (f->kind == FINDING_FAILURE && f->cause == CAUSE_STATUS)
            database_run(database, DATABASE_SQL(database, "UPDATE t_call SET status = ? WHERE id = ?",
                                                value_number(f->status), value_number(f->call)));
        else if (f->kind == FINDING_REASON)
            store_note(store, NOTE_GAP, (struct value[NOTE_MAX_VALUES]){VALUE_OF_NULL, value_text(f->text)});
    }
    bool failed = report->ending != PASS_DONE;
    store_set(store, "failure", value_text(!failed ? NULL : report->ending == PASS_HUNG ? "hang" : "crash"));
    store_set(store, "failed_call", value_id(failed ? report->call : 0));
    store_set(store, "failed_launch", value_id(failed && report->suspects ? report->launch : 0));
    if (report->last_call || failed)
        store_set(store, "cut_short", value_text("the replay that wrote this trace stopped early"));
}

bool rewrite_trace(struct trace *trace, const struct pass *pass, const char *path, struct error *error) {
    struct store *store = trace_copy(trace, path) ? store_open(path, error) : NULL;
    if (!trace_ok(trace, error) || !store)
        return false;
    struct database *database = &store->database;
    struct buffer derived = {0};
    database_run(database,
                 DATABASE_SQL(database, "DELETE FROM t_data WHERE role >= ?", value_number(DATA_RESULT)));
    /* Device times keep the replay's pace, but start where the recorded commands did. */
    int64_t recorded =
        database_integer(database, DATABASE_QUERY(database, "SELECT min(queued) FROM t_timing"),
                         trace_integer(trace, "start_ns", 0));
    database_script(database, "DELETE FROM t_timing");
    copy_rows(pass->results, "SELECT * FROM t_timing", database,
              "INSERT INTO t_timing VALUES (?, ?, ?, ?, ?, ?, ?)");
    database_run(
        database,
        DATABASE_SQL(database, "UPDATE t_timing SET queued = queued + ? - ?", value_number(recorded),
                     value_number(database_integer(
                         database, DATABASE_QUERY(database, "SELECT min(queued) FROM t_timing"), 0))));
    database_script(database, "DELETE FROM t_device_info");
    copy_rows(pass->results, "SELECT * FROM t_device_info", database,
              "INSERT INTO t_device_info VALUES (?, ?, ?)");
    copy_results(pass->results, store);
    copy_findings(pass->report, store);
    store_drop_unused_chunks(store);
    buffer_printf(&derived, "replay on %s%s", pass->report->device,
                  pass->report->varied ? ", with changed kernels" : "");
    store_set(store, "derived", value_text(buffer_text(&derived)));
    store_set(store, "fill", value_number(FILL_FIRST));
    store_set(store, "run", VALUE_OF_NULL);
    buffer_free(&derived);
    trace_ok(pass->results, error);
    return store_close(store, error) && !error_is_set(error);
}
