#include "replay/rewrite.h"

#include "core/print.h"
#include "driver/timing.h"
#include "schema/anonymous.h"
#include "schema/store.h"
#include "schema/walk.h"
#include "tool/scratch.h"

#include <time.h>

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
        if (f->kind == FINDING_FAILURE && (f->cause == CAUSE_STATUS || f->cause == CAUSE_PROBE))
            database_run(database, DATABASE_SQL(database, "UPDATE t_call SET status = ? WHERE id = ?",
                                                value_number(f->status), value_number(f->call)));
        else if (f->kind != FINDING_ADAPTATION)
            store_note(store, NOTE_GAP, (struct value[NOTE_MAX_VALUES]){VALUE_OF_NULL, value_text(f->text)});
    }
    bool failed = report->ending != PASS_DONE;
    store_set(store, "failure", value_text(!failed ? NULL : report->ending == PASS_HUNG ? "hang" : "crash"));
    store_set(store, "failed_call", value_id(failed ? report->call : 0));
    store_set(store, "failed_launch", value_id(failed && report->suspects ? report->launch : 0));
    if (report->last_call || failed)
        store_set(store, "cut_short", value_text("the replay that wrote this trace stopped early"));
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

/* Stores the walk's call with one other argument, and so all the calls that have the same ones. */
static void change_argument(struct store *store, const struct walk *walk, enum api_role role,
                            struct value value) {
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

static void change_options(struct trace *trace, const struct changes *changes, const struct walk *walk,
                           struct store *store) {
    struct database *database = &trace->database;
    struct sources sources = {0};
    struct buffer options = {0}, dropped = {0};
    struct value call = value_number(walk->call.id);
    uint64_t build = database_integer(
        database,
        DATABASE_SQL(database,
                     "SELECT id FROM t_build JOIN t_source USING (program) WHERE call = ? AND text NOTNULL",
                     call),
        0);
    char *recorded = value_strdup(call_input(&walk->call, ROLE_OPTIONS));
    if (build)
        sources_load(trace, build, call_number(&walk->call, ROLE_PROGRAM), &sources);
    if (changes_options(changes, &sources, recorded, &options, &dropped, &(struct error){0})) {
        change_argument(store, walk, ROLE_OPTIONS, value_text(buffer_text(&options)));
        database_run(&store->database,
                     DATABASE_SQL(&store->database,
                                  "UPDATE t_build SET options = ?, log = NULL WHERE call = ?",
                                  value_text(buffer_text(&options)), call));
    }
    free(recorded);
    sources_free(&sources);
    buffer_free(&options);
    buffer_free(&dropped);
}

static void change_calls(struct trace *trace, const struct changes *changes, struct store *store) {
    struct walk walk;
    for (walk_start(&walk, trace, 0); walk_next(&walk);) {
        const struct call *call = &walk.call;
        const struct kernel *kernel =
            call->function->operation == OP_LAUNCH && call->function->positions[ROLE_LOCAL_SIZE]
                ? objects_kernel(&walk.objects, call_number(call, ROLE_KERNEL))
                : NULL;
        size_t sizes[3];
        if (call->function->operation == OP_BUILD &&
            (changes->build_options.size || changes->dropped_options.size))
            change_options(trace, changes, &walk, store);
        else if (kernel && changes_local_size(changes, kernel->name, sizes))
            change_argument(store, &walk, ROLE_LOCAL_SIZE,
                            sizes[0] ? value_list((uint64_t[]){sizes[0], sizes[1], sizes[2]},
                                                  value_items(call_input(call, ROLE_GLOBAL_SIZE)) % 4)
                                     : VALUE_OF_NULL);
    }
    walk_end(&walk);
}

struct editing {
    const struct changes *changes;
    struct store *store;
};

static bool change_sources(void *context, const struct sources *sources) {
    const struct editing *editing = context;
    bool edited = false;
    for (size_t i = 0; i < sources->count; i++)
        edited |= changes_edit_file(editing->changes, &sources->files[i], &editing->store->database.error);
    if (edited)
        sources_store(editing->store, sources->build, sources->program, sources);
    return true;
}

/* The new trace holds the kernels that made its results. Binaries that the pass built anew from their sources
 * go. */
static void copy_changes(struct trace *trace, const struct changes *changes, const struct pass_report *report,
                         struct store *store) {
    if (report->varied) {
        change_calls(trace, changes, store);
        sources_each(trace, change_sources, &(struct editing){changes, store});
    }
    if (!report->same_device || changes_affect_builds(changes))
        database_script(
            &store->database,
            "DELETE FROM t_data WHERE memory IS NULL AND call IN (SELECT id FROM t_call WHERE argset IN ("
            " SELECT id FROM t_argset WHERE function = (SELECT id FROM t_function WHERE name = "
            "'clCreateProgramWithBinary')"
            " AND json ->> '$.result' IN (SELECT program FROM t_source WHERE origin)))");
}

static bool write_copy(struct trace *trace, const struct pass_settings *settings, const struct pass *pass,
                       bool anonymous, const char *path, struct error *error) {
    struct store *store = trace_copy(trace, path) ? store_open(path, error) : NULL;
    if (!trace_ok(trace, error) || !store)
        return false;
    struct database *database = &store->database;
    struct buffer derived = {0};
    store_renew_format(store);
    database_run(database,
                 DATABASE_SQL(database, "DELETE FROM t_data WHERE role >= ?", value_number(DATA_RESULT)));
    database_script(database, "DELETE FROM t_device_info");
    copy_rows(pass->results, "SELECT * FROM t_device_info", database,
              "INSERT INTO t_device_info VALUES (?, ?, ?)");
    copy_times(pass->results, store);
    copy_changes(trace, &settings->changes, pass->report, store);
    copy_results(pass->results, store);
    copy_findings(pass->report, store);
    store_drop_unused_chunks(store);
    buffer_printf(&derived, "replay on %s%s", pass->report->device,
                  pass->report->varied ? ", with changed kernels" : "");
    store_set(store, "derived", value_text(buffer_text(&derived)));
    store_set(store, "fill", value_number(FILL_FIRST));
    store_set(store, "run", VALUE_OF_NULL);
    if (anonymous)
        anonymous_store(store);
    buffer_free(&derived);
    trace_ok(trace, error);
    trace_ok(pass->results, error);
    return store_close(store, error) && !error_is_set(error);
}

bool rewrite_trace(struct trace *trace, const struct pass_settings *settings, const struct pass *pass,
                   bool anonymous, const char *path, struct error *error) {
    struct buffer copy = {0};
    buffer_printf(&copy, "%s/rewritten", scratch_folder(error));
    bool written = write_copy(trace, settings, pass, anonymous, buffer_text(&copy), error) &&
                   store_pack(copy.data, path, 0, error);
    buffer_free(&copy);
    return written;
}
