#include "schema/conclusions.h"

#include <stdlib.h>

#include "core/model/skipped_copies.h"
#include "core/recording/options.h"
#include "schema/call_payloads.h"
#include "schema/definitions.h"
#include "schema/notes.h"
#include "schema/walk.h"

/* These set our keys apart from the interner's others. */
enum { KEY_BINDING = -1, KEY_BOUND = -2 };

void conclusions_store_copy(struct conclusions *conclusions, const struct copy *copy) {
    struct database *database = conclusions->database;
    database_run(database,
                 DATABASE_SQL(database, "INSERT OR REPLACE INTO t_copy VALUES (?, ?, ?, ?, ?, ?, ?)",
                              value_number(copy->call), value_text(direction_name(copy->direction)),
                              value_number(copy->memory), value_number(copy->bytes),
                              value_text(waste_name(copy->waste)), value_number(copy->wasted),
                              value_text(copy->reason)));
}

static void add_to_key(struct buffer *key, struct contents *model, const struct argument *argument) {
    const struct memory *memory = objects_memory(model->objects, argument_memory(argument));
    struct skipped skipped = memory ? skipped_copies_find(model, memory) : (struct skipped){0};
    uint64_t words[] = {argument->kind | skipped.state << 8 | skipped.resident << 16 |
                            skipped.kept_on_device << 17,
                        argument->id, argument->offset, argument->size};
    buffer_append(key, words, sizeof words);
    buffer_append(key, argument->bytes.data, argument->bytes.size);
}

static uint64_t store_argument(struct conclusions *c, struct contents *model, const struct kernel *kernel,
                               size_t index) {
    const struct argument *argument = &kernel->arguments[index];
    buffer_append(&c->interner->key, &(uint64_t[]){KEY_BOUND, kernel->id, index}, 3 * sizeof(uint64_t));
    add_to_key(&c->interner->key, model, argument);
    struct interned *slot = interner_find(c->interner);
    if (slot->id)
        return slot->id;
    slot->id = ++c->bounds;

    struct effect effect = {objects_memory(model->objects, argument_memory(argument)), .argument = argument,
                            .index = index};
    struct skipped skipped = {0};
    buffer_clear(&c->value);
    buffer_clear(&c->state);
    argument_print(&c->value, argument, effect.memory);
    if (effect.memory) {
        effect.access = argument_access(argument, effect.memory);
        skipped = skipped_copies_find(model, effect.memory);
        skipped_copies_print(&c->state, &effect, skipped.state);
    }
    database_run(c->database, DATABASE_SQL(c->database, "INSERT INTO t_bound VALUES (?, ?, ?, ?, ?, ?, ?)",
                                           value_number(slot->id), value_of_buffer(&c->value),
                                           value_id(effect.memory ? effect.memory->id : 0),
                                           value_text(effect.memory ? access_name(effect.access) : NULL),
                                           value_number(skipped.resident),
                                           value_number(skipped.kept_on_device), value_of_buffer(&c->state)));
    return slot->id;
}

static void store_kernel(struct conclusions *c, const struct kernel *kernel) {
    const struct kernel_facts *facts = kernel->facts;
    uint64_t key = (hash_bytes(kernel->name, strlen(kernel->name)).low + 2 * kernel->build) | 1;
    struct value build = value_number(kernel->build), name = value_text(kernel->name);
    if (table_get(&c->kernels, key))
        return;
    table_put(&c->kernels, key, c);
    buffer_clear(&c->value);
    source_facts_print_uses(&c->value, facts ? facts->uses : 0);
    database_run(
        c->database,
        DATABASE_SQL(c->database, "INSERT OR REPLACE INTO t_parsed_kernel VALUES (?, ?, ?, ?, ?, ?, ?)",
                     build, name, value_id(facts ? facts->build : 0), value_number(facts ? facts->file : 0),
                     value_id(facts ? facts->line : 0), value_text(facts ? buffer_text(&c->value) : NULL),
                     value_text(kernel->problem)));
    for (size_t i = 0; facts && i < kernel->count; i++)
        database_run(c->database,
                     DATABASE_SQL(c->database,
                                  "INSERT OR REPLACE INTO t_parsed_parameter VALUES (?, ?, ?, ?, ?)", build,
                                  name, value_number(i), value_text(kernel->arguments[i].facts->name),
                                  value_text(kernel->arguments[i].facts->type_name)));
}

uint64_t conclusions_store_launch(struct conclusions *conclusions, struct contents *model,
                                  const struct kernel *kernel) {
    struct buffer *key = &conclusions->interner->key;
    buffer_append(key, &(uint64_t[]){KEY_BINDING, kernel->id}, 2 * sizeof(uint64_t));
    for (size_t i = 0; i < kernel->count; i++)
        add_to_key(key, model, &kernel->arguments[i]);
    struct interned *slot = interner_find(conclusions->interner);
    if (slot->id)
        return slot->id;
    uint64_t binding = slot->id = ++conclusions->bindings;
    store_kernel(conclusions, kernel);
    for (size_t i = 0; i < kernel->count; i++) {
        uint64_t bound = store_argument(conclusions, model, kernel, i);
        database_run(conclusions->database,
                     DATABASE_SQL(conclusions->database, "INSERT INTO t_binding VALUES (?, ?, ?)",
                                  value_number(binding), value_number(i), value_number(bound)));
    }
    return binding;
}

void conclusions_free(struct conclusions *conclusions) {
    buffer_free(&conclusions->value);
    buffer_free(&conclusions->state);
    table_free(&conclusions->kernels, NULL);
}

static void on_copy(void *conclusions, const struct copy *copy) {
    conclusions_store_copy(conclusions, copy);
}

static void on_note(void *copies, enum note note, const struct value *values) {
    copies_note(copies, note, values);
}

static void on_destroy(void *copies, const struct memory *memory, uint64_t call) {
    copies_destroyed(copies, memory, call);
}

static void draw_call(struct conclusions *conclusions, struct copies *copies, const struct walk *walk,
                      struct call_payloads *payloads) {
    const struct call *call = &walk->call;
    const struct kernel *kernel = objects_launched(&walk->objects, call);
    struct database *database = conclusions->database;
    if (kernel) {
        uint64_t binding = conclusions_store_launch(conclusions, copies_model(copies), kernel);
        database_run(database,
                     DATABASE_SQL(database, "INSERT OR REPLACE INTO t_launch VALUES (?, ?, ?)",
                                  value_number(call->id), value_number(kernel->id), value_number(binding)));
    }
    call_payloads_load(payloads, walk->trace, call->id);
    EACH_CALL_PAYLOAD (payload, payloads) {
        if (payload->data.role == DATA_RESULT)
            notes_read(walk->trace, NOTE_HOST_HELD, call->id, on_note, copies);
        copies_data(copies, &payload->data, BUFFER_ITEMS(&payload->hashes, struct hash));
    }
    if (call->returned)
        copies_call(copies, call, walk->overlap, !walk->overlap);
}

static void draw(struct trace *trace) {
    struct conclusions conclusions = {&trace->database, .interner = calloc(1, sizeof(struct interner))};
    struct call_payloads payloads = {0};
    struct walk walk;
    walk_start(&walk, trace, 0);
    walk_as_run(&walk, (uint64_t[OVERTAKEN_FENCES]){0});
    struct copies *copies =
        copies_new(&walk.objects, !(trace_options(trace) & OPTION_NO_DATA), on_copy, &conclusions);
    walk.objects.on_destroy = on_destroy;
    walk.objects.context = copies;
    if (!copies || !conclusions.interner)
        error_set(&trace->database.error, "%s: out of memory", trace->database.path);
    while (copies && conclusions.interner && walk_next(&walk))
        draw_call(&conclusions, copies, &walk, &payloads);
    copies_free(copies);
    walk_end(&walk);
    call_payloads_free(&payloads);
    if (conclusions.interner)
        buffer_free(&conclusions.interner->key);
    free(conclusions.interner);
    conclusions_free(&conclusions);
}

struct trace *conclusions_open(const char *path, struct error *error) {
    static const char *const TABLES[] = {"t_copy", "t_binding", "t_bound", "t_parsed_kernel",
                                         "t_parsed_parameter"};
    struct trace *trace = trace_open(path, error);
    if (!trace || trace_integer(trace, "analysis_version", 0) == CONCLUSIONS_VERSION)
        return trace;

    struct database *database = &trace->database;
    database_script(database,
                    "PRAGMA query_only = OFF; DROP VIEW temp.t_launch;"
                    "CREATE TEMP TABLE t_launch (call INTEGER PRIMARY KEY, kernel INTEGER, binding INTEGER)");
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        definitions_hide_table(database, TABLES[i]);
    draw(trace);
    parsing_report_losses(&trace->parsing);
    database_script(database, "PRAGMA query_only = ON");
    if (trace_ok(trace, error))
        return trace;
    trace_close(trace);
    return NULL;
}
