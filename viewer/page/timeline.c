#include "viewer/page/timeline.h"

#include "core/api/print.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_LAST_CALLS = 100, /* these, like failed calls, have their arguments when others no longer do */
    TYPICAL_CALL = 14,     /* bytes */
    DESCRIBED_CALL = 1000, /* bytes, with a new shape and new arguments */
    BYTES_PER_RUN = 2500,  /* of the allowance, for each run that a summarised stretch is cut into */
    CACHED_ARGSETS = 1024,
};

/* Consecutive calls of a thread, or commands of a queue, in the summarised stretch. */
struct run {
    bool is_queue;
    uint64_t lane, count;
    int64_t start, end, busy;
};

struct timeline {
    struct page_data *data;
    struct database *database;
    struct activity activity;
    struct buffer note, text, rows, runs, named;
    uint64_t total, seen, kept, last_id, last_calls;
    int64_t last_returned;

    /* What is left to spend: on rows and their shapes, and on the arguments of four sorts of call. */
    size_t for_rows, for_commands, for_other_calls, for_failed_calls, for_last_calls;
    size_t for_last_rows; /* apart from their arguments, which must not crowd out the very last call */
    size_t rows_at_start;

    /* Calls are summarised while `seen` lies in (summary_from, summary_to]. */
    uint64_t summary_from, summary_to, run_length;
    struct table open_runs;

    struct described {
        uint64_t argset, arguments, launch;
    } described[CACHED_ARGSETS];
};

static void put_status(struct timeline *t, const char *key, cl_int status, const char *instead) {
    buffer_clear(&t->text);
    if (!instead && status)
        print_constant(&t->text, status);
    data_text(json_compact(&t->note), key, instead ? instead : buffer_text(&t->text));
}

static size_t wait_count(const struct activity *activity) {
    return value_items(call_input(&activity->walk.call, ROLE_WAIT_LIST));
}

static void put_effects(struct json json, const struct effects *effects) {
    json_open(json, "touches", '[');
    EACH_EFFECT (effect, effects) {
        json_open(json, NULL, '[');
        json_number(json, NULL, effect->memory->id);
        json_number(json, NULL, effect->access & (ACCESS_READ | ACCESS_WRITE));
        json_number(json, NULL, effect->region.memory);
        json_close(json, ']');
    }
    json_close(json, ']');
}

/* The memory that a call makes or names, though it touches no bytes. */
static void put_named(struct json json, struct timeline *t) {
    const struct call *call = &t->activity.walk.call;
    t->named.size = 0;
    call_named_objects(call, &t->named);
    if (memory_created_by(call->function))
        buffer_append(&t->named, &(struct object_name){OBJECT_MEMORY, call_result(call)},
                      sizeof(struct object_name));
    size_t count = 0;
    BUFFER_EACH (const struct object_name, name, &t->named) {
        if (name->type != OBJECT_MEMORY)
            continue;
        if (!count++)
            json_open(json, "names", '[');
        json_number(json, NULL, name->id);
    }
    if (count)
        json_close(json, ']');
}

/* A shape is all that the timeline needs of a call but its id and times. Many calls share one. */
static uint64_t note_shape(struct timeline *t, size_t *allowance) {
    const struct activity *activity = &t->activity;
    const struct call *call = &activity->walk.call;
    struct json note = json_compact(&t->note);
    json_open(note, NULL, '{');
    json_number(note, "thread", call->thread);
    data_text(note, "function", call->function->name);
    data_text(note, "kind", activity_kind_name(activity->kind));
    put_status(t, "error", call->status, call->returned ? NULL : activity_unreturned(&t->activity));
    if (call->function->id == API_cltape_mark) {
        char *mark = value_strdup(call_input(call, ROLE_NAME));
        data_text(note, "mark", mark);
        free(mark);
    }
    if (activity->kernel) {
        data_text(note, "kernel", activity->name);
        json_number(note, "program", activity->kernel->build);
    }
    if (activity->queue) {
        data_number(note, "queue", (double)activity->queue);
        data_number(note, "ended", activity->ended);
        data_number(note, "timed", activity->timed);
        put_status(t, "failure", activity->status, NULL);
    }
    data_number(note, "waits", (double)wait_count(activity));
    data_number(note, "copy", activity->copy.present);
    data_number(note, "bytes", (double)activity->copy.bytes);
    data_number(note, "wasted", (double)activity->copy.wasted);
    data_number(note, "elided", (double)activity->copy.elided);
    data_text(note, "verdict", activity->copy.waste);
    if (activity->effects.list.size)
        put_effects(note, &activity->effects);
    else
        put_named(note, t);
    json_close(note, '}');
    return data_note(t->data, &t->note, allowance);
}

static uint64_t note_arguments(struct timeline *t, size_t *allowance) {
    const struct call *call = &t->activity.walk.call;
    char *site = lookup_site_text(t->activity.walk.trace, call->site);
    buffer_clear(&t->text);
    print_arguments_json(&t->text, call);
    struct json note = json_compact(&t->note);
    json_open(note, NULL, '{');
    data_text(note, "json", buffer_text(&t->text));
    data_text(note, "site", site);
    if ((int64_t)call->site < 0) /* a stack */
        data_rows(
            note, "stack", t->database,
            DATABASE_SQL(
                t->database,
                "SELECT function, file, line, module, language FROM stacks WHERE call_id = ? ORDER BY depth",
                value_number(call->id)),
            *allowance);
    json_close(note, '}');
    free(site);
    return data_note(t->data, &t->note, allowance);
}

static uint64_t note_launch(struct timeline *t, size_t *allowance) {
    struct value call = value_number(t->activity.walk.call.id);
    struct json note = json_compact(&t->note);
    json_open(note, NULL, '{');
    data_rows(note, "arguments", t->database,
              DATABASE_SQL(t->database,
                           "SELECT idx, name, type, access, value, memory FROM launch_args WHERE call_id = ?",
                           call),
              *allowance);
    data_rows(note, "skipped", t->database,
              DATABASE_SQL(t->database,
                           "SELECT kind, memory, reason, need FROM skipped_copies WHERE call_id = ?", call),
              *allowance);
    json_close(note, '}');
    return data_note(t->data, &t->note, allowance);
}

static uint64_t note_copy(struct timeline *t, size_t *allowance) {
    char *proof = lookup_elision_proof(t->activity.walk.trace, t->activity.walk.call.id);
    struct json note = json_compact(&t->note);
    json_open(note, NULL, '{');
    data_text(note, "reason", t->activity.copy.reason);
    data_text(note, "proof", proof);
    json_close(note, '}');
    free(proof);
    return data_note(t->data, &t->note, allowance);
}

/* What is set aside for the calls that people look for first. NULL for other calls. */
static size_t *reserve_of(struct timeline *t, size_t *if_last) {
    bool failed = !call_succeeded(&t->activity.walk.call) || t->activity.status != CL_SUCCESS;
    return t->seen + t->last_calls > t->total ? if_last : failed ? &t->for_failed_calls : NULL;
}

static void pack_notes(struct timeline *t) {
    const struct activity *activity = &t->activity;
    size_t *reserve = reserve_of(t, &t->for_last_calls);
    size_t *allowance = reserve                                     ? reserve
                        : activity->queue || activity->copy.present ? &t->for_commands
                                                                    : &t->for_other_calls;
    struct described *described = &t->described[activity->walk.argset % CACHED_ARGSETS];
    bool has_room = reserve || *allowance > DESCRIBED_CALL;
    if (described->argset != activity->walk.argset || reserve)
        *described = (struct described){activity->walk.argset, has_room ? note_arguments(t, allowance) : 0,
                                        has_room && activity->kernel ? note_launch(t, allowance) : 0};
    data_pack(&t->rows, (int64_t)described->arguments);
    if (activity->kernel || activity->copy.present)
        data_pack(&t->rows, (int64_t)(activity->kernel ? described->launch : note_copy(t, allowance)));
}

static int64_t id_step(uint64_t from, uint64_t to) {
    return (int64_t)MIN(to, ACTIVITY_MAX_TIME) - (int64_t)MIN(from, ACTIVITY_MAX_TIME);
}

/* The order of the numbers is that of Calls.read() in web/calls.js. */
static bool keep_call(struct timeline *t, size_t *allowance) {
    const struct activity *activity = &t->activity;
    const struct call *call = &activity->walk.call;
    uint64_t shape = *allowance ? note_shape(t, allowance) : 0;
    if (!shape)
        return false;
    size_t start = t->rows.size;
    if (call->id != t->last_id + 1)
        data_pack(&t->rows, -id_step(t->last_id, call->id));
    data_pack(&t->rows, (int64_t)shape);
    pack_notes(t);
    data_pack(&t->rows, activity->entered - t->last_returned);
    data_pack(&t->rows, activity->returned - activity->entered);
    if (activity->timed) {
        data_pack(&t->rows, activity->queued - activity->entered);
        data_pack(&t->rows, activity->submitted - activity->queued);
        data_pack(&t->rows, activity->started - activity->submitted);
        data_pack(&t->rows, activity->finished - activity->started);
    }
    for (size_t i = 0; i < wait_count(activity); i++)
        data_pack(&t->rows, id_step(value_item(call_input(call, ROLE_WAIT_LIST), i), call->id));
    t->last_id = call->id;
    t->last_returned = activity->returned;
    t->kept++;
    *allowance -= MIN(*allowance, t->rows.size - start);
    return true;
}

static void close_run(struct timeline *t, struct run *run) {
    struct json json = json_compact(&t->runs);
    if (!run->count)
        return;
    json_open(json, NULL, '{');
    json_number(json, run->is_queue ? "queue" : "thread", run->lane);
    json_number(json, "count", run->count);
    json_signed(json, "start", run->start);
    json_signed(json, "end", run->end);
    json_signed(json, "busy", run->busy);
    json_close(json, '}');
    run->count = 0;
}

static void add_to_run(struct timeline *t, bool is_queue, uint64_t lane, int64_t start, int64_t end) {
    uint64_t key = lane << 2 | is_queue << 1 | 1;
    struct run *run = table_get(&t->open_runs, key);
    if (!run && (t->open_runs.count > t->rows_at_start / BYTES_PER_RUN ||
                 !(run = table_add(&t->open_runs, key, sizeof *run))))
        return;
    if (!run->count)
        *run = (struct run){is_queue, lane, 0, start, end, 0};
    run->start = MIN(run->start, start);
    run->end = MAX(run->end, end);
    run->busy = MIN(run->busy + end - start, ACTIVITY_MAX_TIME);
    if (++run->count >= t->run_length)
        close_run(t, run);
}

/* The first calls get half of the room. What they cost tells how many of the last ones the other half holds.
 */
static void plan_summary(struct timeline *t) {
    uint64_t affordable = t->kept - t->kept / 32;
    t->summary_from = t->seen;
    t->summary_to = MAX(t->seen, t->total - MIN(t->total, affordable));
    t->run_length = 1 + (t->total - t->seen) / (1 + t->rows_at_start / BYTES_PER_RUN);
}

static void add_call(struct timeline *t) {
    const struct activity *activity = &t->activity;
    if (!t->run_length && t->for_rows < t->rows_at_start / 2)
        plan_summary(t);
    t->seen++;
    bool summarised = t->seen > t->summary_from && t->seen <= t->summary_to;
    size_t *reserve = reserve_of(t, &t->for_last_rows);
    if ((!summarised && keep_call(t, &t->for_rows)) || (reserve && keep_call(t, reserve)))
        return;
    add_to_run(t, false, activity->walk.call.thread, activity->entered, activity->returned);
    if (activity->queue)
        add_to_run(t, true, activity->queue, activity->started, activity->finished);
}

/* At most `limit` steps, each with the highest use among those that it stands for. */
static void write_memory_in_use(struct timeline *t, struct trace *trace, size_t limit) {
    struct buffer *out = &t->text;
    uint64_t changes =
        database_integer(t->database, DATABASE_QUERY(t->database, "SELECT 2 * count(*) FROM memory"), 0);
    uint64_t stride = 1 + changes / (1 + limit);
    int64_t time = 0, highest = 0;
    buffer_clear(out);
    sqlite3_stmt *row = lookup_memory_in_use(trace);
    for (uint64_t i = 1; database_step(t->database, row); i++) {
        highest = MAX(highest, MIN(sqlite3_column_int64(row, 1), ACTIVITY_MAX_TIME));
        if (i % stride)
            continue;
        int64_t now = activity_time(&t->activity, sqlite3_column_int64(row, 0));
        data_pack(out, now - time);
        data_pack(out, highest);
        time = now;
        highest = 0;
    }
    json_text(json_compact(&t->data->json), "memoryInUse", buffer_text(out));
}

static void share_out(struct timeline *t, size_t allowance) {
    size_t rows = allowance / 100 * 84;
    size_t spare = MIN(rows - MIN(rows, t->total * 4 * TYPICAL_CALL), allowance / 4);
    t->for_rows = t->rows_at_start = rows - spare;
    t->for_commands = allowance / 100 * 9 + spare / 3 * 2;
    t->for_other_calls = allowance / 100 * 3 + spare / 3;
    t->for_failed_calls = t->for_last_calls = t->for_last_rows = allowance / 100;
    t->last_calls = MIN(MOST_LAST_CALLS, 1 + t->for_last_calls / DESCRIBED_CALL);
}

void timeline_write(struct page_data *data, struct trace *trace, struct previews *previews,
                    size_t allowance) {
    struct timeline timeline = {.data = data, .database = &trace->database}, *t = &timeline;
    t->total = lookup_call_count(trace);
    share_out(t, allowance);
    for (activity_start(&t->activity, trace); activity_next(&t->activity);) {
        previews_observe(previews, &t->activity);
        add_call(t);
    }
    struct run *run;
    for (size_t cursor = 0; (run = table_next(&t->open_runs, &cursor));)
        close_run(t, run);

    struct json json = json_compact(&data->json);
    json_open(json, "timeline", '{');
    json_number(json, "kept", t->kept);
    json_number(json, "summarised", t->seen - t->kept);
    json_signed(json, "end", activity_time(&t->activity, trace_integer(trace, "end_ns", INT64_MIN)));
    json_text(json, "calls", buffer_text(&t->rows));
    json_open(json, "runs", '[');
    buffer_append(json.out, t->runs.data, t->runs.size);
    json_close(json, ']');
    write_memory_in_use(t, trace, allowance / 1000);
    json_close(json, '}');
    data->json.failed |= t->rows.failed || t->runs.failed;

    activity_end(&t->activity);
    table_free(&t->open_runs, free);
    buffer_free(&t->note);
    buffer_free(&t->text);
    buffer_free(&t->rows);
    buffer_free(&t->runs);
    buffer_free(&t->named);
}
