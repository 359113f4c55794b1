#include "schema/ingest.h"

#include "core/api/print.h"
#include "schema/conclusions.h"
#include "schema/overtaken.h"
#include "schema/parsing.h"

#include <stdlib.h>

/* Sets the keys of shared JSON texts apart from those of argument sets. */
enum { KEY_JSON = -3 };

/* A snapshot may come after its launch has returned, and after its kernel is gone. */
enum { REMEMBERED_LAUNCHES = 1 << 10 };
struct launch {
    uint64_t call;
    const struct kernel_facts *facts;
};

struct ingest {
    struct store *store;
    struct database *database;
    struct stream *stream;
    struct conclusions conclusions;
    struct parsing parsing;
    struct window *window; /* or NULL */
    struct launch launches[REMEMBERED_LAUNCHES];
    struct buffer texts[3];
    uint64_t argsets, kernels;
    struct table
        queue_threads; /* by queue: the number of its thread plus one, or UINTPTR_MAX once it has two */
    struct buffer shared_queues; /* the ids of those: "1,3" */
    struct interner interner;
};

static struct buffer *fresh_text(struct ingest *ingest, int which) {
    buffer_clear(&ingest->texts[which]);
    return &ingest->texts[which];
}

static struct interned *intern_call(struct ingest *ingest, const struct stream_call *entry, uint64_t site,
                                    uint64_t binding) {
    const struct call *call = &entry->call;
    uint64_t head[] = {call->function->id | call->returned << 16 | call_succeeded(call) << 17 |
                           (uint64_t)entry->inputs.count << 32,
                       site, binding};
    buffer_append(&ingest->interner.key, head, sizeof head);
    buffer_append(&ingest->interner.key, entry->inputs.bytes, entry->inputs.count);
    if (entry->outputs.count)
        buffer_append(&ingest->interner.key, entry->outputs.bytes, entry->outputs.count);
    return interner_find(&ingest->interner);
}

static void store_argset(struct ingest *ingest, const struct stream_call *entry, const struct kernel *kernel,
                         uint64_t binding) {
    const struct call *call = &entry->call;
    struct buffer *json = fresh_text(ingest, 0), *global = fresh_text(ingest, 1),
                  *local = fresh_text(ingest, 2);
    /* Launches that differ only in the kernel's arguments share one text. */
    struct interned *first = kernel ? intern_call(ingest, entry, 0, KEY_JSON) : NULL;
    uint64_t json_of = first ? first->id : 0;
    if (!json_of)
        print_arguments_json(json, call);
    if (first && !json_of)
        first->id = ingest->argsets;
    if (kernel && call->function->id == API_clEnqueueTask) {
        buffer_puts(global, "[1]");
        buffer_puts(local, "[1]");
    } else if (kernel) {
        print_sizes(global, call_input(call, ROLE_GLOBAL_SIZE));
        if (call_has(call, ROLE_LOCAL_SIZE))
            print_sizes(local, call_input(call, ROLE_LOCAL_SIZE));
    }
    bool command = call->function->flags & API_COMMAND;
    struct value row[] = {value_number(ingest->argsets),
                          value_number(call->function->id),
                          value_id(command && call_accepted(call) ? call_number(call, ROLE_QUEUE) : 0),
                          value_id(kernel ? kernel->id : 0),
                          value_id(binding),
                          value_id(call->site),
                          value_number(command && call_succeeded(call) && call_has(call, ROLE_EVENT)),
                          value_of_buffer(global),
                          value_of_buffer(local),
                          entry->inputs,
                          entry->outputs,
                          value_of_buffer(json),
                          value_id(json_of)};
    database_run(ingest->database,
                 database_prepare(ingest->database,
                                  "INSERT INTO t_argset VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row,
                                  COUNT_OF(row), 3 << 9));
}

/* A reader then parses what the trace lacks, and draws the conclusions again. */
static void note_missed_facts(struct ingest *ingest) {
    if (ingest->parsing.has_missed)
        store_set(ingest->store, "analysis_version", VALUE_OF_NULL);
}

static const struct source_facts *facts_of(struct ingest *ingest, const struct kernel *kernel) {
    batch_flush(&ingest->store->calls);
    const struct source_facts *facts = parsing_facts(&ingest->parsing, kernel->build);
    note_missed_facts(ingest);
    return facts;
}

/* The kernel of a launch, with what its source shows; or NULL. */
static const struct kernel *explain_launch(struct ingest *ingest, const struct call *call) {
    const struct objects *objects = stream_objects(ingest->stream);
    const struct kernel *kernel = objects_launched(objects, call);
    if (!kernel)
        return NULL;
    if (!kernel_is_explained(kernel))
        kernel_explain(table_get(&objects->kernels, kernel->id), facts_of(ingest, kernel));
    ingest->launches[call->id % REMEMBERED_LAUNCHES] = (struct launch){call->id, kernel->facts};
    return kernel;
}

static void store_call(struct ingest *ingest, const struct stream_call *entry) {
    const struct call *call = &entry->call;
    const struct kernel *kernel = explain_launch(ingest, call);
    uint64_t binding = kernel ? conclusions_store_launch(&ingest->conclusions,
                                                         copies_model(stream_copies(ingest->stream)), kernel)
                              : 0;
    struct interned *slot = intern_call(ingest, entry, call->site, binding);
    uint64_t argset = slot->id;
    if (!argset) {
        argset = slot->id = ++ingest->argsets;
        store_argset(ingest, entry, kernel, binding);
    }
    int64_t *row = batch_add(&ingest->store->calls);
    row[0] = (int64_t)call->id;
    row[1] = call->is_implied ? -(int64_t)call->thread : call->thread;
    row[2] = (int64_t)argset;
    row[3] = call->start;
    row[4] = call->returned ? call->status : BATCH_NULL;
    row[5] = call->returned ? call->end - call->start : BATCH_NULL;
    row[6] = call->returned ? (int64_t)entry->overlap : BATCH_NULL;
}

static void note_thread(struct ingest *ingest, const struct call *call) {
    const struct queue *queue = objects_queue(stream_objects(ingest->stream), call_number(call, ROLE_QUEUE));
    if (!queue || (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return;
    uintptr_t thread = call->thread + (uintptr_t)1,
              first = (uintptr_t)table_get(&ingest->queue_threads, queue->id);
    if (first == thread || first == UINTPTR_MAX)
        return;
    table_put(&ingest->queue_threads, queue->id, (void *)(first ? UINTPTR_MAX : thread));
    if (first)
        buffer_printf(&ingest->shared_queues, "%s%llu", ingest->shared_queues.size ? "," : "",
                      (unsigned long long)queue->id);
}

static void tell_window(struct ingest *ingest, const struct call *call) {
    window_add_call(ingest->window, call, objects_launched(stream_objects(ingest->stream), call),
                    (struct shared_rows){ingest->argsets, ingest->conclusions.bindings,
                                         ingest->conclusions.bounds, ingest->kernels});
    if (call->function->id == API_checkpoint)
        memset(ingest->interner.remembered, 0, sizeof ingest->interner.remembered);
}

static void on_returned(void *context, const struct stream_call *entry) {
    struct ingest *ingest = context;
    const struct call *call = &entry->call;
    store_call(ingest, entry);
    if (ingest->window)
        tell_window(ingest, call);
    if (call->function->flags & API_COMMAND) {
        note_thread(ingest, call);
    } else if (call->function->operation == OP_SET_ARGUMENT && call->status) { /* the source may tell why */
        const struct kernel *kernel =
            objects_kernel(stream_objects(ingest->stream), call_number(call, ROLE_KERNEL));
        if (kernel)
            facts_of(ingest, kernel);
    } else if (call->function->id == API_cltape_mark) {
        database_run(ingest->database,
                     DATABASE_SQL(ingest->database, "INSERT OR REPLACE INTO t_mark VALUES (?, ?)",
                                  value_number(call->id), *call_input(call, ROLE_NAME)));
    } else if (call->function->result == OBJECT_QUEUE && call_succeeded(call)) {
        print_bits(fresh_text(ingest, 0), api_bits_cl_command_queue_properties, call_queue_properties(call));
        database_run(ingest->database,
                     DATABASE_SQL(ingest->database, "INSERT OR REPLACE INTO t_queue VALUES (?, ?, ?, ?)",
                                  value_number(call_result(call)), *call_input(call, ROLE_CONTEXT),
                                  *call_input(call, ROLE_DEVICE), value_of_buffer(&ingest->texts[0])));
        parsing_check_devices(&ingest->parsing);
        note_missed_facts(ingest);
    }
}

static struct value constant_or_null(uint64_t constant) {
    return value_text(constant ? api_constant_name((int64_t)constant) : NULL);
}

static void on_created(void *context, const struct memory *memory, uint64_t call) {
    struct ingest *ingest = context;
    const struct memory *parent = objects_memory(stream_objects(ingest->stream), memory->parent);
    print_bits(fresh_text(ingest, 0), api_bits_cl_mem_flags, memory->flags);
    database_run(
        ingest->database,
        DATABASE_SQL(ingest->database,
                     "INSERT OR REPLACE INTO t_memory VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL,"
                     " (SELECT address FROM t_memory WHERE id = ?1), ?8, ?9, ?10, ?11, ?12, ?13)",
                     value_number(memory->id), value_text(memory_kind_name(memory->kind)),
                     value_number(memory->size), value_of_buffer(&ingest->texts[0]), value_id(memory->parent),
                     parent ? value_number(memory->offset - parent->offset) : VALUE_OF_NULL,
                     value_number(call), constant_or_null(memory->image_type),
                     constant_or_null(memory->order), constant_or_null(memory->channel_type),
                     value_id(memory->extent[0]), value_id(memory->extent[1]), value_id(memory->extent[2])));
}

static void on_released(void *context, const struct memory *memory, uint64_t call) {
    struct database *database = ((struct ingest *)context)->database;
    database_run(database, DATABASE_SQL(database, "UPDATE t_memory SET released_by = ? WHERE id = ?",
                                        value_number(call), value_number(memory->id)));
}

static void on_copy(void *context, const struct copy *copy) {
    conclusions_store_copy(&((struct ingest *)context)->conclusions, copy);
}

static void on_timing(void *context, const struct timing *timing) {
    store_timing(((struct ingest *)context)->store, timing);
}

static void on_chunk(void *context, struct hash hash, const void *bytes, size_t size) {
    struct ingest *ingest = context;
    if (!ingest->window || window_admits_chunk(ingest->window, hash))
        store_chunk(ingest->store, hash, bytes, size);
}

/* The recorded program cannot tell which arguments a kernel writes, and so takes a snapshot of all that it
 * could. */
static bool is_needless_snapshot(struct ingest *ingest, const struct data *data) {
    const struct stream_call *open =
        data->role == DATA_SNAPSHOT ? stream_open_call(ingest->stream, data->call) : NULL;
    const struct launch *launch = &ingest->launches[data->call % REMEMBERED_LAUNCHES];
    if (open)
        explain_launch(ingest, &open->call);
    const struct buffer *parameters =
        data->role == DATA_SNAPSHOT && launch->call == data->call && launch->facts
            ? &launch->facts->parameters
            : NULL;
    return parameters && data->index < BUFFER_COUNT(parameters, struct parameter_facts) &&
           !(BUFFER_ITEMS(parameters, struct parameter_facts)[data->index].possible & ACCESS_WRITE);
}

static void on_data(void *context, const struct data *data, const struct hash *hashes) {
    struct ingest *ingest = context;
    if (!is_needless_snapshot(ingest, data) &&
        (!ingest->window || window_admits_data(ingest->window, data, hashes)))
        store_data(ingest->store, data, hashes);
}

static void on_note(void *context, enum note note, const struct value *values) {
    struct ingest *ingest = context;
    const struct stream_call *build =
        note == NOTE_BUILD ? stream_open_call(ingest->stream, value_as_number(&values[1])) : NULL;
    store_note(ingest->store, note, values);
    if (note == NOTE_KERNEL)
        ingest->kernels = value_as_number(values);
    if (build && build->call.function->id == API_clBuildProgram) /* while the driver compiles it */
        parsing_start_early(&ingest->parsing, value_as_number(&values[0]));
}

struct ingest *ingest_new(struct store *store, bool has_data) {
    static const struct stream_handler HANDLER = {on_returned, on_created, on_released, on_copy,
                                                  on_timing,   on_chunk,   on_data,     on_note};
    struct ingest *ingest = calloc(1, sizeof *ingest);
    if (!ingest || !(ingest->stream = stream_new(&HANDLER, ingest, has_data))) {
        free(ingest);
        return NULL;
    }
    ingest->store = store;
    ingest->database = &store->database;
    ingest->parsing = (struct parsing){ingest->database, .stores = true};
    ingest->conclusions = (struct conclusions){ingest->database, .interner = &ingest->interner};
    store_set(store, "analysis_version", value_number(CONCLUSIONS_VERSION));
    return ingest;
}

void ingest_free(struct ingest *ingest) {
    if (!ingest)
        return;
    stream_free(ingest->stream);
    buffer_free(&ingest->interner.key);
    conclusions_free(&ingest->conclusions);
    parsing_free(&ingest->parsing);
    buffer_free(&ingest->shared_queues);
    table_free(&ingest->queue_threads, NULL);
    for (size_t i = 0; i < COUNT_OF(ingest->texts); i++)
        buffer_free(&ingest->texts[i]);
    free(ingest);
}

void ingest_set_window(struct ingest *ingest, struct window *window) {
    ingest->window = window;
}

struct parsing *ingest_parsing(struct ingest *ingest) {
    return &ingest->parsing;
}

struct stream *ingest_stream(const struct ingest *ingest) {
    return ingest->stream;
}

void ingest_open_calls(struct ingest *ingest) {
    const struct stream_call *call;
    for (size_t cursor = 0; (call = stream_next_open(ingest->stream, &cursor));)
        store_call(ingest, call);
}

void ingest_order(struct ingest *ingest) {
    if (ingest->shared_queues.size && store_commit(ingest->store))
        overtaken_store(ingest->database, buffer_text(&ingest->shared_queues));
}
