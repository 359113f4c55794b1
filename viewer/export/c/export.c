/* Puts the folder of an exported C program together. */
#include "viewer/export/export.h"
#include "core/base/message.h"
#include "core/recording/options.h"
#include "schema/lookup.h"
#include "viewer/export/c/steps.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BUILD_COMMAND "cc -o reproduce *.c -lOpenCL"

/* Compilers are slow on long functions, and on long files. */
enum { LINES_PER_FUNCTION = 1000, MOST_CALLS = 1000000 };

extern const char support_h[], support_c[], pending_commands_c[], results_c[], allocations_c[], rounding_h[],
    rounding_c[], driver_identity_h[], driver_identity_c[];

static const struct {
    const char *name, *text;
} FIXED_FILES[] = {{"support.h", support_h},
                   {"support.c", support_c},
                   {"pending_commands.c", pending_commands_c},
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
    if (lookup_call_count(trace) > MOST_CALLS)
        return error_set(error, "cannot export %s: it has over %d calls; `cltape extract` takes a part of it",
                         database->path, MOST_CALLS);
    uint64_t gap = lookup_gap_after(trace, 0);
    char *reason = lookup_gap_reason(trace, gap);
    if (reason)
        error_set(error, "cannot export call %" PRIu64 ", which could not be recorded: %s", gap, reason);
    free(reason);
    return trace_ok(trace, error) && !error_is_set(error);
}

/* Finds the name of each object, and the objects whose first use is to be overwritten. */
static void survey(struct main_file *file) {
    struct table used = {0};
    struct schedule schedule = {0};
    struct walk walk;
    walk_start(&walk, file->folder.trace, 0);
    for (const struct turn *turn; (turn = walk_next_turn(&walk, &schedule));) {
        EACH_EFFECT (effect, turn->effects) {
            const struct memory *memory = effect->memory;
            const char *name = effect->argument ? effect->argument->name : NULL;
            char *kept = name && *name && !table_get(&file->names, memory->id)
                             ? table_add(&file->names, memory->id, strlen(name) + 1)
                             : NULL;
            if (kept)
                memcpy(kept, name, strlen(name) + 1);
            if (turn->effects->kernel || effect->access != ACCESS_WRITE)
                table_put(&used, memory->root, file);
            else if (effect->certain && turn->runs && call_succeeded(turn->call) &&
                     !(turn->command && turn->command->cancelled) && !table_get(&used, memory->id) &&
                     region_size(&effect->region) == memory->size)
                table_put(&file->overwritten, memory->id, file);
        }
    }
    walk_end(&walk);
    schedule_free(&schedule);
    table_free(&used, NULL);
}

/* Returns how many functions the calls were spread over. */
static size_t write_calls(struct main_file *file) {
    size_t functions = 1;
    buffer_puts(&file->body, "static void calls1(void) {\n");
    while (!error_is_set(file->folder.error) && plan_next(&file->plan)) {
        if (file->lines >= functions * LINES_PER_FUNCTION)
            buffer_printf(&file->body, "}\n\nstatic void calls%zu(void) {\n", ++functions);
        EACH_STEP (step, &file->plan)
            steps_write(file, step);
    }
    plan_finish(&file->plan);
    EACH_STEP (step, &file->plan)
        steps_write(file, step);
    buffer_puts(&file->body, "}\n");
    return functions;
}

/* The same reasons as `replay` has, whatever the device. */
static void find_incomplete(struct main_file *file) {
    struct database *database = &file->folder.trace->database;
    struct remarks unread = {0};
    char *gap = database_text(database, DATABASE_QUERY(database, "SELECT ifnull(reason, 'a gap') FROM gaps"));
    if (gap || !lookup_last_call(file->folder.trace))
        error_set(&file->incomplete, "%s", gap ? gap : "the trace holds no calls");
    if (data_flow_list_unread(file->flow, &unread))
        error_set(&file->incomplete, "kernels ran, but there is no result of theirs to compare");
    remarks_free(&unread);
    free(gap);
}

static void put_recording(const struct main_file *file, struct buffer *out) {
    static const char *const FIELDS[] = {"platform", "device", "driver"};
    struct trace *trace = file->folder.trace;
    sqlite3_stmt *row = DATABASE_QUERY(
        &trace->database,
        "SELECT platform, name, driver, id FROM devices ORDER BY id NOT IN (SELECT device FROM queues), id");
    bool has_device = database_step(&trace->database, row);
    char *derived = trace_text(trace, "derived"); /* an extract fills memory by its own commands */
    int64_t fill = trace_integer(trace, "fill", derived ? FILL_FIRST : -1);
    free(derived);
    buffer_printf(out, "static const char *const sources[] = {\n%s    NULL,\n};\n\n",
                  buffer_text(&file->sources));
    buffer_puts(out, "const struct recording recording = {\n");
    for (int i = 0; i < (int)COUNT_OF(FIELDS); i++) {
        struct value name = has_device ? database_column(row, i) : VALUE_OF_NULL;
        buffer_printf(out, "    .%s = ", FIELDS[i]);
        main_file_literal(out, name.bytes, value_size(&name));
        buffer_puts(out, ",\n");
    }
    struct driver_identity driver = trace_driver(trace, has_device ? sqlite3_column_int64(row, 3) : 0);
    buffer_printf(out,
                  "    .driver_identity = {%#" PRIx64 ", %#" PRIx64 "},\n    .incomplete = ", driver.build,
                  driver.variables);
    main_file_literal(out, file->incomplete.text, strlen(file->incomplete.text));
    buffer_puts(out, ",\n");
    buffer_printf(out,
                  "    .sources = sources,\n    .sources_hash = %#" PRIx64 ",\n"
                  "    .fill = %#x,\n    .was_filled = %s,\n};\n\n",
                  file->sources_hash, fill < 0 ? FILL_FIRST : (uint8_t)fill, fill < 0 ? "false" : "true");
}

static void write_main(const struct main_file *file, size_t functions) {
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
    put_recording(file, &text);
    for (size_t type = 0; type < OBJECT_COUNT; type++) {
        buffer_puts(&text, buffer_text(&file->declarations[type]));
        text.failed |= file->declarations[type].failed;
    }
    buffer_printf(&text, "\n%s\nint main(int argc, char **argv) {\n    start(argc, argv);\n",
                  buffer_text(&file->body));
    for (size_t i = 1; i <= functions; i++)
        buffer_printf(&text, "    calls%zu();\n", i);
    buffer_puts(&text, "    return finish();\n}\n");
    if (text.failed || file->body.failed)
        error_set(file->folder.error, "out of memory");
    folder_put(&file->folder, "main.c", text.data, text.size);
    buffer_free(&text);
}

static void free_main_file(struct main_file *file) {
    last_writer_end(&file->writers);
    data_flow_end(file->flow);
    pointer_holders_free(&file->pointer_holders);
    for (size_t type = 0; type < OBJECT_COUNT; type++) {
        buffer_free(&file->declarations[type]);
        table_free(&file->variables[type], free);
    }
    table_free(&file->names, free);
    table_free(&file->files, free);
    table_free(&file->overwritten, NULL);
    table_free(&file->tracked, NULL);
    buffer_free(&file->body);
    buffer_free(&file->sources);
    plan_free(&file->plan);
}

bool export_c(struct trace *trace, const char *path, struct error *error) {
    static const struct tolerance DEFAULT;
    struct main_file file = {.folder = {path, trace, error}, .sources_hash = 0xCBF29CE484222325};
    struct buffer data = {0};
    if (!can_export(trace, error))
        return false;
    buffer_printf(&data, "%s/data", path);
    if (mkdir(buffer_text(&data), 0777) != 0)
        error_set(error, "cannot make the folder for the data: %s", strerror(errno));
    buffer_free(&data);

    survey(&file);
    plan_start(&file.plan, trace, NULL, NULL);
    last_writer_start(&file.writers, trace, &DEFAULT, true);
    pointer_holders_find(&file.pointer_holders, trace);
    file.flow = data_flow_start(trace, true);
    size_t functions = write_calls(&file);
    find_incomplete(&file);
    write_main(&file, functions);
    for (size_t i = 0; i < COUNT_OF(FIXED_FILES); i++)
        folder_put(&file.folder, FIXED_FILES[i].name, FIXED_FILES[i].text, strlen(FIXED_FILES[i].text));

    if (trace_ok(trace, error) && !error_is_set(error)) {
        if (error_is_set(&file.incomplete))
            message_note("the program cannot pass, only fail or exit with 3: %s", file.incomplete.text);
        if (file.has_binaries)
            message_note("the program loads binaries, which tie it to the recorded device; "
                         "record with --force-source to avoid that");
    }

    free_main_file(&file);
    return !error_is_set(error);
}
