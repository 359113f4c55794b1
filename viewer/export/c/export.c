/* Puts the folder of an exported C program together. */
#include "viewer/export/export.h"
#include "core/options.h"
#include "tool/message.h"
#include "viewer/export/c/calls.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BUILD_COMMAND "cc -o reproduce *.c -lOpenCL"

/* Compilers are slow on long functions, and on long files. */
enum { LINES_PER_FUNCTION = 1000, MOST_CALLS = 1000000 };

extern const char support_h[], support_c[], flights_c[], results_c[], allocations_c[], rounding_h[],
    rounding_c[], driver_identity_h[], driver_identity_c[];

static const struct {
    const char *name, *text;
} FIXED_FILES[] = {{"support.h", support_h},
                   {"support.c", support_c},
                   {"flights.c", flights_c},
                   {"results.c", results_c},
                   {"allocations.c", allocations_c},
                   {"rounding.h", rounding_h},
                   {"rounding.c", rounding_c},
                   {"driver_identity.h", driver_identity_h},
                   {"driver_identity.c", driver_identity_c},
                   {"build.sh", BUILD_COMMAND "\n"}};

static bool can_export(struct trace *trace, struct error *error) {
    struct database *database = &trace->database;
    if (trace_options(trace) & OPTION_NO_DATA)
        return error_set(error, "cannot export %s: it was recorded with no_data", database->path);
    if (database_integer(
            database,
            DATABASE_SQL(database, "SELECT 1 FROM t_call LIMIT 1 OFFSET ?", value_number(MOST_CALLS)), 0))
        return error_set(error, "cannot export %s: it has over %d calls; `cltape extract` takes a part of it",
                         database->path, MOST_CALLS);
    /* A file that a build lacks shows by itself, if it matters. */
    sqlite3_stmt *gap =
        DATABASE_QUERY(database, "SELECT call, ifnull(reason, '') FROM t_gap WHERE call NOT IN"
                                 " (SELECT call FROM t_build) AND call NOTNULL ORDER BY call");
    if (database_step(database, gap))
        return error_set(error, "cannot export call %lld, which could not be recorded: %s",
                         sqlite3_column_int64(gap, 0), sqlite3_column_text(gap, 1));
    return trace_ok(trace, error);
}

/* Finds the name of each object, and the objects whose first use is to be overwritten. */
static void survey(struct script *script) {
    struct table used = {0};
    struct walk walk;
    walk_start(&walk, script->folder.trace, 0);
    while (walk_next(&walk)) {
        const struct call *call = &walk.call;
        enum api_operation operation = call->function->operation;
        const struct kernel *kernel =
            operation == OP_LAUNCH ? objects_kernel(&walk.objects, call_number(call, ROLE_KERNEL)) : NULL;
        struct transfer transfer;
        struct use use;
        for (size_t cursor = 0; objects_next_use(&walk.objects, kernel, &cursor, &use);) {
            const char *name = use.argument ? use.argument->name : NULL;
            table_put(&used, use.memory->root, script);
            char *kept = name && *name && !table_get(&script->names, use.memory->id)
                             ? table_add(&script->names, use.memory->id, strlen(name) + 1)
                             : NULL;
            if (kept)
                memcpy(kept, name, strlen(name) + 1);
        }
        if (!call_succeeded(call) || !objects_transfer(&walk.objects, call, &transfer))
            continue;
        const struct memory *from = objects_memory(&walk.objects, transfer.src.memory),
                            *to = objects_memory(&walk.objects, transfer.dst.memory);
        if (from)
            table_put(&used, from->root, script);
        if (to && !table_get(&used, to->id) && region_size(&transfer.dst) == to->size)
            table_put(&script->overwritten, to->id, script);
    }
    walk_end(&walk);
    table_free(&used, NULL);
}

/* Returns how many functions the calls were spread over. */
static size_t write_calls(struct script *script) {
    const struct call *call = &script->writers.walk.call;
    size_t functions = 1;
    buffer_puts(&script->body, "static void calls1(void) {\n");
    walk_as_run(&script->writers.walk, (uint64_t[OVERTAKEN_FENCES]){0});
    while (!error_is_set(script->folder.error) && writers_next(&script->writers)) {
        call_payloads_load(&script->payloads, script->folder.trace, call->id);
        if (script->lines >= functions * LINES_PER_FUNCTION)
            buffer_printf(&script->body, "}\n\nstatic void calls%zu(void) {\n", ++functions);
        order_before(script, call->id);
        transfers_stores(script);
        calls_emit(script);
    }
    order_before(script, UINT64_MAX);
    buffer_puts(&script->body, "}\n");
    return functions;
}

/* The same reasons as `replay` has, whatever the device. */
static void find_incomplete(struct script *script) {
    struct database *database = &script->folder.trace->database;
    struct remarks unread = {0};
    char *gap = database_text(
        database,
        DATABASE_QUERY(
            database,
            "SELECT ifnull(reason, 'a gap') FROM gaps"
            " UNION ALL SELECT 'the trace holds no calls' WHERE NOT EXISTS (SELECT 1 FROM t_call)"));
    if (gap)
        error_set(&script->incomplete, "%s", gap);
    if (flow_list_unread(script->flow, &unread))
        error_set(&script->incomplete, "kernels ran, but there is no result of theirs to compare");
    remarks_free(&unread);
    free(gap);
}

static void put_recording(const struct script *script, struct buffer *out) {
    static const char *const FIELDS[] = {"platform", "device", "driver"};
    struct trace *trace = script->folder.trace;
    sqlite3_stmt *row = DATABASE_QUERY(
        &trace->database,
        "SELECT platform, name, driver, id FROM devices ORDER BY id NOT IN (SELECT device FROM t_queue), id");
    bool has_device = database_step(&trace->database, row);
    char *derived = trace_text(trace, "derived"); /* an extract fills memory by its own commands */
    int64_t fill = trace_integer(trace, "fill", derived ? FILL_FIRST : -1);
    free(derived);
    buffer_printf(out, "static const char *const sources[] = {\n%s    NULL,\n};\n\n",
                  buffer_text(&script->sources));
    buffer_puts(out, "const struct recording recording = {\n");
    for (int i = 0; i < (int)COUNT_OF(FIELDS); i++) {
        struct value name = has_device ? database_column(row, i) : VALUE_OF_NULL;
        buffer_printf(out, "    .%s = ", FIELDS[i]);
        script_literal(out, name.bytes, value_size(&name));
        buffer_puts(out, ",\n");
    }
    struct driver_identity driver = trace_driver(trace, has_device ? sqlite3_column_int64(row, 3) : 0);
    buffer_printf(out,
                  "    .driver_identity = {%#" PRIx64 ", %#" PRIx64 "},\n    .incomplete = ", driver.build,
                  driver.variables);
    script_literal(out, script->incomplete.text, strlen(script->incomplete.text));
    buffer_puts(out, ",\n");
    buffer_printf(out,
                  "    .sources = sources,\n    .sources_hash = %#" PRIx64 ",\n"
                  "    .fill = %#x,\n    .was_filled = %s,\n};\n\n",
                  script->sources_hash, fill < 0 ? FILL_FIRST : (uint8_t)fill, fill < 0 ? "false" : "true");
}

static void write_main(const struct script *script, size_t functions) {
    struct buffer text = {0};
    buffer_puts(
        &text, "/* The OpenCL calls of a recording, exported by cltape " CLTAPE_VERSION ".\n"
               " *\n"
               " *     " BUILD_COMMAND "\n"
               " *     ./reproduce [PART OF A PLATFORM OR DEVICE NAME]\n"
               " *\n"
               " * Exits with 0 if the results match those in data/, with 1 if they differ or a call fails,\n"
               " * with 2 if it lacks the device or its files, and with 3 if something cannot be judged. */\n"
               "#include \"support.h\"\n\n");
    put_recording(script, &text);
    for (size_t type = 0; type < OBJECT_COUNT; type++) {
        buffer_puts(&text, buffer_text(&script->declarations[type]));
        text.failed |= script->declarations[type].failed;
    }
    buffer_printf(&text, "\n%s\nint main(int argc, char **argv) {\n    start(argc, argv);\n",
                  buffer_text(&script->body));
    for (size_t i = 1; i <= functions; i++)
        buffer_printf(&text, "    calls%zu();\n", i);
    buffer_puts(&text, "    return finish();\n}\n");
    if (text.failed || script->body.failed)
        error_set(script->folder.error, "out of memory");
    folder_put(&script->folder, "main.c", text.data, text.size);
    buffer_free(&text);
}

static void free_script(struct script *script) {
    writers_end(&script->writers);
    flow_end(script->flow);
    pointer_holders_free(&script->pointer_holders);
    for (size_t type = 0; type < OBJECT_COUNT; type++) {
        buffer_free(&script->declarations[type]);
        table_free(&script->variables[type], free);
    }
    table_free(&script->names, free);
    table_free(&script->files, free);
    table_free(&script->overwritten, NULL);
    table_free(&script->tracked, NULL);
    buffer_free(&script->body);
    buffer_free(&script->sources);
    buffer_free(&script->waits);
    call_payloads_free(&script->payloads);
}

bool export_c(struct trace *trace, uint64_t call, const char *path, struct error *error) {
    static const struct tolerance DEFAULT;
    struct script script = {.folder = {path, trace, error}, .sources_hash = 0xCBF29CE484222325};
    struct buffer data = {0};
    (void)call;
    if (!can_export(trace, error))
        return false;
    buffer_printf(&data, "%s/data", path);
    if (mkdir(buffer_text(&data), 0777) != 0)
        error_set(error, "cannot make the folder for the data: %s", strerror(errno));
    buffer_free(&data);

    survey(&script);
    writers_start(&script.writers, trace, &DEFAULT);
    pointer_holders_find(&script.pointer_holders, trace);
    script.flow = flow_start(trace);
    size_t functions = write_calls(&script);
    find_incomplete(&script);
    write_main(&script, functions);
    for (size_t i = 0; i < COUNT_OF(FIXED_FILES); i++)
        folder_put(&script.folder, FIXED_FILES[i].name, FIXED_FILES[i].text, strlen(FIXED_FILES[i].text));

    if (trace_ok(trace, error) && !error_is_set(error)) {
        if (error_is_set(&script.incomplete))
            message_note("the program cannot pass, only fail or exit with 3: %s", script.incomplete.text);
        if (script.has_binaries)
            message_note("the program loads binaries, which tie it to the recorded device; "
                         "record with --force-source to avoid that");
    }

    free_script(&script);
    return !error_is_set(error);
}
