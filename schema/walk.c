#include "schema/walk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "schema/notes.h"

enum { CACHED_ARGSETS = 1 << 10 };

struct argset {
    uint64_t id, site;
    const struct api_function *function;
    struct value inputs[API_MAX_PARAMETERS], outputs[OUTPUT_COUNT];
    struct buffer encoded, input_lists, output_lists;
};

static void start(struct walk *walk, struct trace *trace, uint64_t first, bool ahead) {
    struct database *database = &trace->database;
    *walk = (struct walk){
        .trace = trace, .argsets = calloc(CACHED_ARGSETS, sizeof *walk->argsets), .applied = true};
    if (!walk->argsets)
        error_set(&database->error, "%s: out of memory", database->path);
    /* Functions are matched by name, so their numbers may change between releases. */
    sqlite3_stmt *row = DATABASE_QUERY(database, "SELECT id + 1, ifnull(name, '') FROM t_function");
    while (database_step(database, row)) {
        const char *name = (const char *)sqlite3_column_text(row, 1);
        const struct api_function *function = name ? api_find(name) : NULL;
        if (function)
            table_put(&walk->functions, sqlite3_column_int64(row, 0), (void *)function);
    }
    walk->rows = call_rows_open(trace, first, ahead);
    /* A writer that concluded all has stored the facts of every build that is launched. */
    walk->parses = !trace_integer(trace, "analysis_version", 0) ||
                   database_integer(database,
                                    DATABASE_SQL(database, "SELECT 1 FROM t_parsed WHERE version != ?",
                                                 value_number(SOURCE_FACTS_VERSION)),
                                    0);
}

void walk_start(struct walk *walk, struct trace *trace, uint64_t first) {
    start(walk, trace, first, false);
}

void walk_start_ahead(struct walk *walk, struct trace *trace) {
    start(walk, trace, 0, true);
}

void walk_as_run(struct walk *walk, const uint64_t fences[OVERTAKEN_FENCES]) {
    struct database *database = &walk->trace->database;
    walk->as_run = database_integer(database, DATABASE_QUERY(database, "SELECT 1 FROM t_overtaken"), 0);
    memcpy(walk->overtaken.fences, fences, sizeof walk->overtaken.fences);
}

static const struct argset *load_argset(struct walk *walk, uint64_t id) {
    struct database *database = &walk->trace->database;
    struct argset *argset = &walk->argsets[id % CACHED_ARGSETS];
    if (id && argset->id == id)
        return argset;
    sqlite3_stmt *row = DATABASE_SQL(
        database, "SELECT function + 1, inputs, outputs, site FROM t_argset WHERE id = ?", value_number(id));
    argset->id = 0;
    if (!database_step(database, row) ||
        !(argset->function = table_get(&walk->functions, sqlite3_column_int64(row, 0))))
        return NULL;
    struct value inputs = database_column(row, 1), outputs = database_column(row, 2);
    argset->site = sqlite3_column_int64(row, 3);
    buffer_clear(&argset->encoded);
    buffer_append(&argset->encoded, inputs.bytes, value_size(&inputs));
    buffer_append(&argset->encoded, outputs.bytes, value_size(&outputs));
    sqlite3_reset(row);
    if (argset->encoded.failed ||
        !values_decode(argset->encoded.data, value_size(&inputs), argset->inputs, argset->function->count,
                       &argset->input_lists) ||
        !values_decode(argset->encoded.data + value_size(&inputs), value_size(&outputs), argset->outputs,
                       OUTPUT_COUNT, &argset->output_lists))
        return NULL;
    argset->id = id;
    return argset;
}

static void take_note(void *context, enum note note, const struct value *values) {
    struct walk *walk = context;
    if (note == NOTE_KERNEL && value_as_number(&values[4]) > KERNEL_MAX_ARGUMENTS)
        database_damaged(&walk->trace->database, "a kernel is past the limit of %d parameters",
                         KERNEL_MAX_ARGUMENTS);
    objects_note(&walk->objects, note, values);
}

static void load_kernel(struct walk *walk, uint64_t id) {
    notes_read(walk->trace, NOTE_KERNEL, id, take_note, walk);
    notes_read(walk->trace, NOTE_PARAMETER, id, take_note, walk);
    struct kernel *kernel = table_get(&walk->objects.kernels, id);
    struct parsing *parsing = &walk->trace->parsing;
    if (kernel)
        kernel_explain(kernel, walk->parses || parsing_is_stored(parsing, kernel->build)
                                   ? parsing_facts(parsing, kernel->build)
                                   : NULL);
}

const struct kernel *walk_kernel(struct walk *walk, uint64_t id) {
    if (!objects_kernel(&walk->objects, id))
        load_kernel(walk, id);
    return objects_kernel(&walk->objects, id);
}

static void explain_unreadable(struct walk *walk, const struct call_row *row) {
    struct database *database = &walk->trace->database;
    char *name = database_text(
        database,
        DATABASE_SQL(database,
                     "SELECT f.name FROM t_argset a JOIN t_function f ON f.id = a.function WHERE a.id = ?",
                     value_number(row->argset)));
    if (name && !api_find(name))
        error_set(&database->error,
                  "%s comes from a newer cltape: call %" PRIu64
                  " is %s, which this one does not know; update cltape",
                  database->path, row->id, name);
    database_damaged(database, "call %" PRIu64 " is malformed", row->id);
    free(name);
}

/* NULL at the end, and on an error. */
static const struct call_row *next_row(struct walk *walk, const struct argset **argset) {
    struct database *database = &walk->trace->database;
    for (;;) {
        const struct call_row *held = overtaken_release(&walk->overtaken, walk->reached);
        const struct call_row *row = held ? held : walk->rows ? call_rows_next(walk->rows) : NULL;
        if (!row)
            row = held = overtaken_release(&walk->overtaken, UINT64_MAX);
        if (!row || error_is_set(&database->error))
            return NULL;
        if (!(*argset = load_argset(walk, row->argset)) || (!held && row->id <= walk->reached)) {
            explain_unreadable(walk, row);
            return NULL;
        }
        if (!held)
            walk->reached = row->id;
        if (held || !walk->as_run || !row->overlap || !((*argset)->function->flags & API_COMMAND) ||
            !overtaken_hold(&walk->overtaken, walk->trace, row))
            return row;
    }
}

bool walk_next(struct walk *walk) {
    struct call *call = &walk->call;
    const struct argset *argset;
    if (!walk->applied)
        objects_apply(&walk->objects, call);
    walk->applied = true;
    const struct call_row *row = next_row(walk, &argset);
    if (!row)
        return false;
    walk->argset = argset->id;
    call->id = row->id;
    call->function = argset->function;
    call->thread = row->thread;
    call->site = argset->site;
    call->start = row->start;
    call->returned = row->returned;
    call->is_implied = row->is_implied;
    call->status = row->status;
    call->end = (int64_t)((uint64_t)row->start + row->duration);
    walk->overlap = row->overlap;
    memcpy(call->inputs, argset->inputs, call->function->count * sizeof *call->inputs);
    memcpy(call->outputs, argset->outputs, sizeof call->outputs);

    if (call->function->result == OBJECT_KERNEL)
        load_kernel(walk, call_result(call));
    for (size_t i = 0; call->function->id == API_clCreateKernelsInProgram &&
                       i < value_items(&call->outputs[OUTPUT_CREATED]);
         i++)
        load_kernel(walk, call->outputs[OUTPUT_CREATED].list[i]);
    if ((walk->applied = memory_created_by(call->function)))
        objects_apply(&walk->objects, call);
    return !error_is_set(&walk->trace->database.error);
}

const struct turn *walk_next_turn(struct walk *walk, struct schedule *schedule) {
    struct database *database = &walk->trace->database;
    const struct turn *turn;
    while (!(turn = schedule_next(schedule)) && !schedule->ended) {
        if (walk_next(walk))
            schedule_add(schedule, &walk->objects, &walk->call, walk->overlap);
        else
            schedule_end(schedule);
    }
    if (schedule->failed)
        error_set(&database->error, "%s: out of memory", database->path);
    return error_is_set(&database->error) ? NULL : turn;
}

void walk_end(struct walk *walk) {
    for (size_t i = 0; walk->argsets && i < CACHED_ARGSETS; i++) {
        buffer_free(&walk->argsets[i].encoded);
        buffer_free(&walk->argsets[i].input_lists);
        buffer_free(&walk->argsets[i].output_lists);
    }
    free(walk->argsets);
    buffer_free(&walk->overtaken.held);
    call_rows_close(walk->rows);
    table_free(&walk->functions, NULL);
    objects_free(&walk->objects);
}
