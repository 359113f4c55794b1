#include "schema/revise.h"

#include <time.h>

#include "core/api/print.h"
#include "core/device/timing.h"
#include "schema/lookup.h"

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

static void copy_chunk(struct trace *from, struct store *store, struct hash hash, size_t size) {
    const void *bytes = store_has_chunk(store, hash) ? NULL : trace_chunk(from, hash, size);
    if (bytes)
        store_chunk(store, hash, bytes, size);
}

static void copy_results(struct trace *results, struct store *store) {
    struct payload payload = {0};
    while (trace_next_payload(results, &payload)) {
        for (size_t i = 0; i < chunk_count(payload.data.size); i++)
            copy_chunk(results, store, payload_hash(&payload, i), chunk_size(payload.data.size, i));
        store_data(store, &payload.data, BUFFER_ITEMS(&payload.hashes, struct hash));
        if (payload.data.size > CHUNK_SIZE)
            store_commit(store);
    }
    payload_free(&payload);
}

/* The calls that a pass did not reach stand at its end. */
static void copy_times(struct trace *results, struct store *store) {
    struct database *database = &store->database;
    struct timespec now;
    int64_t start = trace_integer(results, "start_ns", 0);
    int64_t end = database_integer(
        &results->database,
        DATABASE_QUERY(&results->database, "SELECT max(start + ifnull(duration, 0)) FROM t_call"), start);
    database_run(database,
                 DATABASE_SQL(database, "UPDATE t_call SET start = ?, duration = NULL", value_number(end)));
    copy_rows(results, "SELECT id, start, duration FROM t_call", database,
              "UPDATE t_call SET start = ?2, duration = iif(status NOTNULL, ?3, NULL) WHERE id = ?1");
    database_script(database, "DELETE FROM t_timing");
    copy_rows(results, "SELECT * FROM t_timing", database,
              "INSERT INTO t_timing VALUES (?, ?, ?, ?, ?, ?, ?)");
    clock_gettime(CLOCK_REALTIME, &now);
    store_set(store, "start_ns", value_number(start));
    store_set(store, "end_ns", value_number(end));
    store_set(store, "start_unix_ns",
              value_number(now.tv_sec * 1000000000LL + now.tv_nsec - (timing_now() - start)));
}

void revise_argument(struct store *store, const struct walk *walk, enum api_role role, struct value value) {
    struct call call = walk->call;
    struct buffer inputs = {0}, json = {0}, sizes = {0};
    call.inputs[api_position(call.function, role)] = value;
    values_encode(&inputs, call.inputs, call.function->count);
    print_arguments_json(&json, &call);
    if (call_has(&call, ROLE_LOCAL_SIZE))
        print_sizes(&sizes, call_input(&call, ROLE_LOCAL_SIZE));
    struct value row[] = {value_bytes(inputs.data, inputs.size), value_text(json.data),
                          value_text(sizes.data), value_number(walk->argset)};
    database_run(&store->database,
                 database_prepare(
                     &store->database,
                     "UPDATE t_argset SET inputs = ?, json = ?, json_of = NULL, local_size = ? WHERE id = ?",
                     row, COUNT_OF(row), 1));
    buffer_free(&inputs);
    buffer_free(&json);
    buffer_free(&sizes);
}

void revise_run(struct store *store, struct trace *results) {
    struct database *database = &store->database;
    database_run(database,
                 DATABASE_SQL(database, "DELETE FROM t_data WHERE role >= ?", value_number(DATA_RESULT)));
    database_script(database, "DELETE FROM t_device_info");
    copy_rows(results, "SELECT * FROM t_device_info", database, "INSERT INTO t_device_info VALUES (?, ?, ?)");
    copy_times(results, store);
    copy_results(results, store);
}

void revise_status(struct store *store, uint64_t call, cl_int status) {
    database_run(&store->database, DATABASE_SQL(&store->database, "UPDATE t_call SET status = ? WHERE id = ?",
                                                value_number(status), value_number(call)));
}

void revise_build_options(struct store *store, const struct walk *walk, const char *options) {
    revise_argument(store, walk, ROLE_OPTIONS, value_text(options));
    database_run(&store->database,
                 DATABASE_SQL(&store->database, "UPDATE t_build SET options = ?, log = NULL WHERE call = ?",
                              value_text(options), value_number(walk->call.id)));
}

void revise_drop_rebuilt_binaries(struct store *store) {
    database_script(
        &store->database,
        "DELETE FROM t_data WHERE memory IS NULL AND call IN (SELECT id FROM t_call WHERE argset IN ("
        " SELECT id FROM t_argset WHERE function = (SELECT id FROM t_function"
        "  WHERE name = 'clCreateProgramWithBinary')"
        " AND json ->> '$.result' IN (SELECT program FROM t_source WHERE origin)))");
}

static void blank(struct store *store, struct trace *from, uint64_t call) {
    static const char ZEROS[CHUNK_SIZE];
    struct payload payload = {0};
    if (trace_payload(from, call, DATA_INPUT, 0, &payload)) {
        struct hash *hashes = BUFFER_ITEMS(&payload.hashes, struct hash);
        for (size_t i = 0; i < chunk_count(payload.data.size); i++) {
            size_t size = chunk_size(payload.data.size, i);
            store_chunk(store, hashes[i] = hash_bytes(ZEROS, size), ZEROS, size);
        }
        store_data(store, &payload.data, hashes);
    }
    payload_free(&payload);
}

void revise_repack_chunks(struct store *store, struct trace *from, const struct buffer *blanked) {
    struct database *database = &store->database;
    database_script(database, "DELETE FROM t_chunk");
    BUFFER_EACH (const uint64_t, call, blanked)
        blank(store, from, *call);
    store_set(store, "uploads_left_out", value_id(BUFFER_COUNT(blanked, uint64_t)));
    for (sqlite3_stmt *row = DATABASE_QUERY(database, "SELECT size, hashes FROM t_data");
         database_step(database, row);) {
        struct value hashes = database_column(row, 1);
        for (size_t i = 0; i < value_size(&hashes) / sizeof(struct hash); i++) {
            struct hash hash;
            memcpy(&hash, hashes.bytes + i * sizeof hash, sizeof hash);
            copy_chunk(from, store, hash, chunk_size(sqlite3_column_int64(row, 0), i));
        }
    }
}

/* A program whose binary another one loads gives that one its source, and so stays. */
void revise_drop_unused_programs(struct store *store, struct trace *from) {
    struct database *database = &store->database;
    database_script(database, "CREATE TEMP TABLE unused (id INTEGER PRIMARY KEY)");
    for (sqlite3_stmt *row = lookup_unused_programs(from); database_step(&from->database, row);)
        database_run(database,
                     DATABASE_SQL(database, "INSERT INTO unused VALUES (?)", database_column(row, 0)));
    database_script(
        database,
        "DELETE FROM unused WHERE id IN (SELECT b.program FROM t_source s JOIN t_build b ON b.id = s.origin);"
        "UPDATE t_source SET text = '#error cltape pack left this program out, since it launches nothing' "
        "WHERE program IN unused;"
        "DELETE FROM t_data WHERE memory ISNULL AND call IN (SELECT c.id FROM t_call c JOIN t_argset a ON "
        "a.id = c.argset JOIN t_function f ON f.id = a.function WHERE f.name GLOB "
        "'clCreateProgram*' AND a.json ->> '$.result' IN unused);"
        "DELETE FROM t_file WHERE build IN (SELECT id FROM t_build WHERE program IN unused);"
        "DELETE FROM t_include WHERE build IN (SELECT id FROM t_build WHERE program IN unused);"
        "DELETE FROM t_parsed WHERE build IN (SELECT id FROM t_build WHERE program IN unused);"
        "UPDATE t_build SET log = NULL WHERE program IN unused");
    store_set(
        store, "programs_left_out",
        value_id(database_integer(database, DATABASE_QUERY(database, "SELECT count(*) FROM unused"), 0)));
}
