#include "viewer/activity.h"

static const char *const KIND_NAMES[ACTIVITY_KIND_COUNT] = {"other",     "launch", "to_device", "from_device",
                                                            "on_device", "build",  "wait"};

const char *activity_kind_name(enum activity_kind kind) {
    return KIND_NAMES[kind];
}

void activity_start(struct activity *activity, struct trace *trace) {
    struct database *database = &trace->database;
    int64_t first = database_integer(database, DATABASE_QUERY(database, "SELECT start_ns FROM calls"), 0);
    int64_t start = trace_integer(trace, "start_ns", first);
    *activity = (struct activity){.origin = start < first ? start : first};
    walk_start(&activity->walk, trace, 0);
}

void activity_end(struct activity *activity) {
    walk_end(&activity->walk);
    buffer_free(&activity->touches);
}

int64_t activity_time(const struct activity *activity, int64_t time) {
    uint64_t since = time > activity->origin ? (uint64_t)time - (uint64_t)activity->origin : 0;
    return since < ACTIVITY_MAX_TIME ? (int64_t)since : ACTIVITY_MAX_TIME;
}

static int64_t time_after(const struct activity *activity, int64_t time, int64_t earliest) {
    time = activity_time(activity, time);
    return time > earliest ? time : earliest;
}

static void read_timing(struct activity *activity, struct database *database) {
    sqlite3_stmt *row =
        DATABASE_SQL(database,
                     "SELECT status, queued, queued + submit_wait,"
                     " queued + submit_wait + start_wait,"
                     " queued + submit_wait + start_wait + duration FROM t_timing WHERE call = ?",
                     value_number(activity->walk.call.id));
    if (!(activity->ended = database_step(database, row)))
        return;
    activity->status = sqlite3_column_int(row, 0);
    if (!(activity->timed = sqlite3_column_type(row, 4) != SQLITE_NULL))
        return;
    activity->queued = activity_time(activity, sqlite3_column_int64(row, 1));
    activity->submitted = activity_time(activity, sqlite3_column_int64(row, 2));
    activity->started = activity_time(activity, sqlite3_column_int64(row, 3));
    activity->finished = time_after(activity, sqlite3_column_int64(row, 4), activity->started);
}

static const char *column_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static void read_copy(struct activity *activity, struct database *database) {
    sqlite3_stmt *row = DATABASE_SQL(database,
                                     "SELECT direction, max(bytes, 0), max(wasted_bytes, 0), verdict, reason,"
                                     " (SELECT max(bytes, 0) FROM t_elided WHERE call = ?1)"
                                     " FROM copies WHERE call_id = ?1",
                                     value_number(activity->walk.call.id));
    if (!database_step(database, row))
        return;
    for (enum activity_kind kind = ACTIVITY_TO_DEVICE; kind <= ACTIVITY_ON_DEVICE; kind++)
        if (!strcmp(column_text(row, 0), KIND_NAMES[kind]))
            activity->kind = kind;
    activity->copy = (struct activity_copy){.present = true,
                                            .bytes = sqlite3_column_int64(row, 1),
                                            .wasted = sqlite3_column_int64(row, 2),
                                            .elided = sqlite3_column_int64(row, 5),
                                            .verdict = column_text(row, 3),
                                            .reason = column_text(row, 4)};
}

static void touch_region(struct activity *activity, const struct region *region, enum access access) {
    const struct memory *memory = objects_memory(&activity->walk.objects, region->memory);
    if (memory)
        buffer_append(&activity->touches,
                      &(struct touch){memory, memory->offset + region->offset, region_span(region), access},
                      sizeof(struct touch));
}

static void find_touches(struct activity *activity) {
    const struct objects *objects = &activity->walk.objects;
    struct use use;
    for (size_t cursor = 0; objects_next_use(objects, activity->kernel, &cursor, &use);)
        buffer_append(&activity->touches,
                      &(struct touch){use.memory, use.memory->offset, use.memory->size,
                                      use.access & (ACCESS_READ | ACCESS_WRITE)},
                      sizeof(struct touch));
    struct transfer transfer;
    bool moves = activity->copy.present || activity->walk.call.function->operation == OP_FILL;
    if (moves && objects_transfer(objects, &activity->walk.call, &transfer)) {
        touch_region(activity, &transfer.src, ACCESS_READ);
        touch_region(activity, &transfer.dst, ACCESS_WRITE);
    }
}

static enum activity_kind kind_of(const struct api_function *function) {
    static const enum activity_kind KINDS[OP_COUNT] = {
        [OP_LAUNCH] = ACTIVITY_LAUNCH, [OP_FILL] = ACTIVITY_ON_DEVICE, [OP_BUILD] = ACTIVITY_BUILD};
    bool waits = function->id == API_clFinish || function->id == API_clWaitForEvents;
    return waits ? ACTIVITY_WAIT : KINDS[function->operation];
}

bool activity_next(struct activity *activity) {
    if (!walk_next(&activity->walk))
        return false;
    struct database *database = &activity->walk.trace->database;
    const struct call *call = &activity->walk.call;
    const struct api_function *function = call->function;
    bool accepted = !call->returned || call->status == CL_SUCCESS;

    activity->kind = kind_of(function);
    activity->kernel = accepted && function->operation == OP_LAUNCH
                           ? objects_kernel(&activity->walk.objects, call_number(call, ROLE_KERNEL))
                           : NULL;
    activity->name = activity->kernel && activity->kernel->name ? activity->kernel->name : function->name;
    activity->entered = activity_time(activity, call->start);
    activity->returned = time_after(activity, call->end, activity->entered);
    activity->queue = accepted && function->flags & API_COMMAND ? call_number(call, ROLE_QUEUE) : 0;
    activity->ended = activity->timed = false;
    activity->status = CL_SUCCESS;
    activity->queued = activity->submitted = activity->started = activity->finished = activity->returned;
    activity->copy = (struct activity_copy){.verdict = "", .reason = ""};
    buffer_clear(&activity->touches);

    if (activity->queue)
        read_timing(activity, database);
    if (activity->queue ? !activity->kernel : accepted && memory_created_by(function))
        read_copy(activity, database);
    if (accepted)
        find_touches(activity);
    return !error_is_set(&database->error);
}

sqlite3_stmt *activity_memory_in_use(struct trace *trace) {
    return DATABASE_QUERY(&trace->database,
                          "WITH changes (call, bytes) AS ("
                          "  SELECT created_by, bytes FROM memory WHERE parent_id IS NULL"
                          "  UNION ALL SELECT released_by, -bytes FROM memory WHERE parent_id IS NULL)"
                          " SELECT c.start, total(bytes) OVER (ORDER BY c.start, c.id)"
                          " FROM changes JOIN t_call c ON c.id = call ORDER BY c.start, c.id");
}
