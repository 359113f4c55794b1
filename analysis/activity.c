#include "analysis/activity.h"
#include "schema/lookup.h"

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
    effects_free(&activity->effects);
}

int64_t activity_time(const struct activity *activity, int64_t time) {
    uint64_t since = time > activity->origin ? (uint64_t)time - (uint64_t)activity->origin : 0;
    return since < ACTIVITY_MAX_TIME ? (int64_t)since : ACTIVITY_MAX_TIME;
}

static int64_t time_after(const struct activity *activity, int64_t time, int64_t earliest) {
    time = activity_time(activity, time);
    return time > earliest ? time : earliest;
}

static void read_timing(struct activity *activity) {
    struct timing timing;
    activity->ended = lookup_timing(activity->walk.trace, activity->walk.call.id, &timing);
    activity->status = (cl_int)timing.status;
    if (!(activity->timed = timing.end))
        return;
    activity->queued = activity_time(activity, timing.queued);
    activity->submitted = activity_time(activity, timing.submit);
    activity->started = activity_time(activity, timing.start);
    activity->finished = time_after(activity, timing.end, activity->started);
}

static const char *column_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static void read_copy(struct activity *activity, struct database *database) {
    sqlite3_stmt *row = DATABASE_SQL(database,
                                     "SELECT direction, max(bytes, 0), max(wasted_bytes, 0), verdict, reason"
                                     " FROM copies WHERE call_id = ?1",
                                     value_number(activity->walk.call.id));
    if (!database_step(database, row))
        return;
    for (enum activity_kind kind = ACTIVITY_TO_DEVICE; kind <= ACTIVITY_ON_DEVICE; kind++)
        if (!strcmp(column_text(row, 0), KIND_NAMES[kind]))
            activity->kind = kind;
    activity->copy =
        (struct activity_copy){.present = true,
                               .bytes = sqlite3_column_int64(row, 1),
                               .wasted = sqlite3_column_int64(row, 2),
                               .elided = lookup_elided_bytes(activity->walk.trace, activity->walk.call.id),
                               .waste = column_text(row, 3),
                               .reason = column_text(row, 4)};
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
    bool accepted = call_accepted(call);

    activity->kind = kind_of(function);
    effects_find(&activity->effects, &activity->walk.objects, call);
    activity->kernel = activity->effects.kernel;
    activity->name = activity->kernel && activity->kernel->name ? activity->kernel->name : function->name;
    activity->entered = activity_time(activity, call->start);
    activity->returned = time_after(activity, call->end, activity->entered);
    activity->queue = accepted && function->flags & API_COMMAND ? call_number(call, ROLE_QUEUE) : 0;
    activity->ended = activity->timed = false;
    activity->status = CL_SUCCESS;
    activity->queued = activity->submitted = activity->started = activity->finished = activity->returned;
    activity->copy = (struct activity_copy){.waste = "", .reason = ""};

    if (activity->queue)
        read_timing(activity);
    if (activity->queue ? !activity->kernel : accepted && memory_created_by(function))
        read_copy(activity, database);

    return !error_is_set(&database->error);
}
