#include "analysis/activity.h"
#include "core/api/print.h"
#include "core/base/json.h"
#include "schema/lookup.h"
#include "viewer/export/export.h"

#include <inttypes.h>
#include <stdlib.h>

/* Slices of one track may not overlap, so a queue that runs commands side by side gets several tracks. */
enum { TRACKS_PER_QUEUE = 64, HOST_PROCESS = 1 };

/* A moment on a track. */
struct place {
    uint64_t process, track;
    int64_t time;
};

struct queue_tracks {
    uint64_t process, first_track;
    size_t count;
    int64_t free_from[TRACKS_PER_QUEUE];
};

struct perfetto {
    struct activity activity;
    struct database *database;
    FILE *out;
    struct buffer event, text;
    struct json json;                     /* writes to `event` */
    struct table threads, queues, events; /* itself; struct queue_tracks; struct place */
    uint64_t flows, tracks;
    bool has_events;
};

static void put_time(struct perfetto *p, const char *key, int64_t nanoseconds) {
    json_item(p->json, key);
    buffer_printf(&p->event, "%" PRId64 ".%03d", nanoseconds / 1000, (int)(nanoseconds % 1000));
}

static void begin_event(struct perfetto *p, char phase, const char *name, const char *category,
                        struct place place) {
    buffer_puts(&p->event, p->has_events ? ",\n" : "");
    json_open(p->json, NULL, '{');
    json_bytes(p->json, "ph", &phase, 1);
    json_text(p->json, "name", name);
    json_text(p->json, "cat", category);
    json_number(p->json, "pid", place.process);
    json_number(p->json, "tid", place.track);
    put_time(p, "ts", place.time);
    p->has_events = true;
}

static void end_event(struct perfetto *p) {
    json_close(p->json, '}');
    if (p->event.failed)
        error_set(&p->database->error, "%s: out of memory", p->database->path);
    fwrite(buffer_text(&p->event), 1, p->event.size, p->out);
    buffer_clear(&p->event);
}

/* Adds what is in `text`, and clears that. */
static void put_text(struct perfetto *p, const char *key) {
    json_text(p->json, key, buffer_text(&p->text));
    buffer_clear(&p->text);
}

/* Gives a process or a track the name in `text`. */
static void write_name(struct perfetto *p, const char *what, uint64_t process, uint64_t track) {
    begin_event(p, 'M', what, "name", (struct place){process, track, 0});
    json_open(p->json, "args", '{');
    put_text(p, "name");
    json_close(p->json, '}');
    end_event(p);
}

static void write_processes(struct perfetto *p) {
    sqlite3_stmt *row = DATABASE_SQL(
        p->database,
        "SELECT ?1, ifnull(command, 'host') || ifnull(' (rank ' || rank || ')', '') FROM session UNION ALL"
        " SELECT ?1 + id, iif(parent_id IS NULL, 'device ' || id, 'sub-device ' || id || ' of ' || parent_id)"
        " || ifnull(': ' || name, '') FROM devices WHERE id IN (SELECT device FROM queues)",
        value_number(HOST_PROCESS));
    while (database_step(p->database, row)) {
        struct value name = database_column(row, 1);
        buffer_append(&p->text, name.bytes, value_size(&name));
        write_name(p, "process_name", sqlite3_column_int64(row, 0), 0);
    }
}

static void write_flow(struct perfetto *p, const char *name, struct place from, struct place to) {
    p->flows++;
    begin_event(p, 's', name, "flow", from);
    json_number(p->json, "id", p->flows);
    end_event(p);
    begin_event(p, 'f', name, "flow", to);
    json_number(p->json, "id", p->flows);
    json_text(p->json, "bp", "e");
    end_event(p);
}

static void put_status(struct perfetto *p, cl_int status, const char *instead) {
    if (instead)
        buffer_puts(&p->text, instead);
    else
        print_constant(&p->text, status);
    put_text(p, "status");
}

static void put_kernel_arguments(struct perfetto *p, const struct kernel *kernel) {
    json_open(p->json, "kernel_arguments", '{');
    for (size_t i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        argument_print(&p->text, argument,
                       objects_memory(&p->activity.walk.objects, argument_memory(argument)));
        put_text(p, argument->name ? argument->name : index);
    }
    json_close(p->json, '}');
}

static void put_copy(struct perfetto *p, const struct activity_copy *copy) {
    if (!copy->present)
        return;
    json_number(p->json, "bytes", copy->bytes);
    json_number(p->json, "wasted_bytes", copy->wasted);
    json_number(p->json, "elided_bytes", copy->elided);
    json_text(p->json, "verdict", copy->waste);
    json_text(p->json, "reason", copy->reason);
}

static struct place write_call(struct perfetto *p) {
    const struct activity *activity = &p->activity;
    const struct call *call = &activity->walk.call;
    struct place place = {HOST_PROCESS, call->thread, activity->entered};
    if (!table_get(&p->threads, place.track + 1)) {
        table_put(&p->threads, place.track + 1, p);
        buffer_printf(&p->text, "thread %" PRIu32, call->thread);
        write_name(p, "thread_name", place.process, place.track);
    }
    char *mark = call->function->id == API_cltape_mark ? value_strdup(call_input(call, ROLE_NAME)) : NULL;
    begin_event(p,
                mark             ? 'i'
                : call->returned ? 'X'
                                 : 'B',
                mark ? mark : call->function->name, "call", place);
    free(mark);
    if (call->returned)
        put_time(p, "dur", activity->returned - activity->entered);
    json_open(p->json, "args", '{');
    json_number(p->json, "call", call->id);
    put_status(p, call->status, call->returned ? NULL : activity_unreturned(&p->activity));
    if (!activity->queue)
        put_copy(p, &activity->copy);
    json_item(p->json, "arguments");
    print_arguments_json(&p->event, call);
    json_close(p->json, '}');
    end_event(p);
    return place;
}

/* The first track of the command's queue that is free when it starts. */
static bool place_command(struct perfetto *p, struct place *place) {
    const struct activity *activity = &p->activity;
    struct queue_tracks *tracks = table_get(&p->queues, activity->queue);
    if (!tracks) {
        if (!(tracks = table_add(&p->queues, activity->queue, sizeof *tracks)))
            return error_set(&p->database->error, "%s: out of memory", p->database->path);
        const struct queue *queue = objects_queue(&activity->walk.objects, activity->queue);
        tracks->process = HOST_PROCESS + (queue ? queue->device : 0);
        tracks->first_track = p->tracks;
        p->tracks += TRACKS_PER_QUEUE;
    }
    size_t row = 0;
    while (row + 1 < TRACKS_PER_QUEUE && tracks->free_from[row] > activity->started)
        row++;
    tracks->free_from[row] = activity->finished;
    *place = (struct place){tracks->process, tracks->first_track + row, activity->started};
    if (row == tracks->count) {
        tracks->count++;
        buffer_printf(&p->text, "queue %" PRIu64 "%s", activity->queue, row ? " (overlapping)" : "");
        write_name(p, "thread_name", place->process, place->track);
    }
    return true;
}

static struct place write_command(struct perfetto *p, struct place call_place) {
    const struct activity *activity = &p->activity;
    const struct call *call = &activity->walk.call;
    struct place place;
    if (!place_command(p, &place))
        return call_place;
    begin_event(p, 'X', activity->name, activity_kind_name(activity->kind), place);
    put_time(p, "dur", activity->finished - activity->started);
    json_open(p->json, "args", '{');
    json_number(p->json, "call", call->id);
    json_bool(p->json, "timed", activity->timed);
    put_status(p, activity->status,
               !activity->ended   ? "not seen to complete"
               : activity->status ? NULL
                                  : "CL_COMPLETE");
    put_copy(p, &activity->copy);
    if (activity->kernel)
        put_kernel_arguments(p, activity->kernel);
    json_close(p->json, '}');
    end_event(p);

    write_flow(p, "enqueue", call_place, place);
    const struct value *waits = call_input(call, ROLE_WAIT_LIST);
    for (size_t i = 0; i < value_items(waits); i++) {
        const struct place *awaited = table_get(&p->events, waits->list[i]);
        if (awaited)
            write_flow(p, "wait", *awaited, place);
    }
    return place;
}

static void write_activity(struct perfetto *p) {
    const struct call *call = &p->activity.walk.call;
    struct place place = write_call(p), *event;
    if (p->activity.queue)
        place = write_command(p, place);
    bool makes_event =
        p->activity.queue ? call_has(call, ROLE_EVENT) : call->function->result == OBJECT_EVENT;
    if (makes_event && (event = table_add(&p->events, call->id, sizeof *event)))
        *event = place;
}

static void write_memory_counter(struct perfetto *p, struct trace *trace) {
    sqlite3_stmt *row = lookup_memory_in_use(trace);
    while (database_step(p->database, row)) {
        begin_event(
            p, 'C', "device memory", "memory",
            (struct place){HOST_PROCESS, 0, activity_time(&p->activity, sqlite3_column_int64(row, 0))});
        json_open(p->json, "args", '{');
        json_signed(p->json, "bytes", sqlite3_column_int64(row, 1));
        json_close(p->json, '}');
        end_event(p);
    }
}

bool export_perfetto(struct trace *trace, FILE *out, struct error *error) {
    /* Queues are numbered past the kernel's largest thread id. */
    struct perfetto p = {.database = &trace->database, .out = out, .tracks = 1 << 23};
    p.json = json_compact(&p.event);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
    write_processes(&p);
    for (activity_start(&p.activity, trace); activity_next(&p.activity);)
        write_activity(&p);
    write_memory_counter(&p, trace);
    fputs("\n]}\n", out);

    activity_end(&p.activity);
    buffer_free(&p.event);
    buffer_free(&p.text);
    table_free(&p.threads, NULL);
    table_free(&p.queues, free);
    table_free(&p.events, free);
    return trace_ok(trace, error);
}
