/* Programs are built from files beside main.c. */
#include "core/includes.h"
#include "viewer/export/c/calls.h"

#include <stdlib.h>

#define TRACE_NUMBER(script, sql, id)                   \
    database_integer(&(script)->folder.trace->database, \
                     DATABASE_SQL(&(script)->folder.trace->database, sql, value_number(id)), 0)

/* Writes the files, lists them for `struct recording`, and makes the program from the first. */
static void create(struct script *script, const struct variable *program, const struct sources *sources) {
    folder_put_sources(&script->folder, sources);
    for (const struct source_file *file = sources->files; file < sources->files + sources->count; file++) {
        buffer_printf(&script->sources, "    \"%s\",\n", file->name);
        for (size_t i = 0; i < file->text.size; i++)
            script->sources_hash = (script->sources_hash ^ (uint8_t)file->text.data[i]) * 0x100000001B3;
    }
    script_line(script, "%s = program_from_source(%s, \"%s\");", program->name,
                script_name(script, OBJECT_CONTEXT, program->context), sources->files[0].name);
}

static struct variable *declare(struct script *script, const struct call *call) {
    struct variable *program = script_declare(script, OBJECT_PROGRAM, call_result(call));
    program->context = call_number(call, ROLE_CONTEXT);
    return program;
}

void programs_source(struct script *script, struct statement *statement) {
    struct sources sources;
    uint64_t id = call_result(&statement->call); /* also that of its first build */
    if (sources_load(script->folder.trace, id, id, &sources) && sources.count)
        create(script, declare(script, &statement->call), &sources);
    else
        script_refuse(script, "the trace lacks the source");
    sources_free(&sources);
}

/* The options as a literal, with the exported folder in place of those of the recording's machine. */
static void put_options(struct script *script, struct buffer *out, const char *recorded,
                        const struct sources *sources) {
    struct buffer options = {0};
    struct error lack = {0};
    if (!sources_options(sources, recorded, &options, &lack))
        script_refuse(script, "%s", lack.text);
    if (recorded || options.size)
        script_literal(out, options.data, options.size);
    else
        buffer_puts(out, "NULL");
    buffer_free(&options);
}

void programs_binary(struct script *script, struct statement *statement) {
    struct variable *program = declare(script, &statement->call);
    const struct payload *binary = call_payloads_find(&script->payloads, DATA_INPUT, 0);
    uint64_t id = call_result(&statement->call);
    struct sources sources;
    struct buffer options = {0};
    if (sources_load(script->folder.trace, 0, id, &sources) && sources.count) {
        program->prebuilt = !TRACE_NUMBER(
            script,
            "SELECT function = 'clCompileProgram' FROM calls WHERE id ="
            " (SELECT call FROM t_build WHERE id = (SELECT origin FROM t_source WHERE program = ?))",
            id);
        put_options(script, &options, sources.options, &sources);
        script_line(script, "/* The recorded program loaded the binary of this build. */");
        create(script, program, &sources);
        script_line(script, "CHECK_BUILD(%s,\n%s(%s, 0, NULL,\n%s,\n%sNULL, NULL));", program->name,
                    program->prebuilt ? "clBuildProgram" : "clCompileProgram", program->name, options.data,
                    program->prebuilt ? "" : "0, NULL, NULL, ");
    } else if (binary) {
        script->has_binaries = true;
        script_line(script, "%s = program_from_binary(%s, \"%s\");", program->name,
                    script_name(script, OBJECT_CONTEXT, program->context), script_file(script, binary));
    } else {
        script_refuse(script, "the trace lacks the binary");
    }
    sources_free(&sources);
    buffer_free(&options);
}

void programs_il(struct script *script, struct statement *statement) {
    const struct payload *il = call_payloads_find(&script->payloads, DATA_INPUT, 0);
    if (!il) {
        script_refuse(script, "the trace lacks the SPIR-V");
        return;
    }
    script_line(script, "host = load(\"%s\", NULL);", script_file(script, il));
    statement->given[ROLE_SOURCES] = "host";
    calls_regular(script, statement);
    script_line(script, "free(host);");
}

void programs_compile(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    uint64_t id = call_number(call, ROLE_PROGRAM);
    uint64_t build = TRACE_NUMBER(script, "SELECT id FROM t_build WHERE call = ?", call->id);
    const struct variable *program = script_find(script, OBJECT_PROGRAM, id);
    if (program && program->prebuilt)
        return;
    struct sources sources = {0};
    struct buffer options = {0}, text = {0};
    if (program && TRACE_NUMBER(script, "SELECT text NOTNULL FROM t_source WHERE program = ?", id) &&
        sources_load(script->folder.trace, build, id, &sources) && build != id &&
        (sources.count > 1 ||
         TRACE_NUMBER(
             script, "SELECT 1 FROM t_file WHERE build IN (SELECT id FROM t_build WHERE program = ?)", id))) {
        /* A later build may include other files than the first did. */
        script_line(script, "CHECK(clReleaseProgram(%s));", program->name);
        create(script, program, &sources);
    }
    char *recorded = value_strdup(call_input(call, ROLE_OPTIONS));
    put_options(script, &options, call_has(call, ROLE_OPTIONS) ? recorded : NULL, &sources);
    statement->given[ROLE_OPTIONS] = options.data;
    calls_input(statement, ROLE_DEVICES)[-1] = *calls_input(statement, ROLE_DEVICES) = VALUE_OF_NULL;
    arguments_call(script, statement, &text);

    bool links = call->function->id == API_clLinkProgram;
    if (call->returned && call->status != CL_SUCCESS) {
        script_line(script, links ? "EXPECT(%s,\n(%s, status));" : "EXPECT(%s,\n%s);",
                    api_constant_name(call->status), text.data);
    } else if (links) {
        const char *name = call->returned ? declare(script, call)->name : "host";
        script_line(script, "%s = %s;", name, text.data);
        script_line(script, "CHECK_BUILD(%s, status);", name);
    } else if (call_has(call, ROLE_CALLBACK) &&
               !TRACE_NUMBER(script, "SELECT 1 FROM t_kernel WHERE build = ?", build)) {
        script_line(script, "%s; /* the trace does not tell whether this succeeded */", text.data);
    } else {
        script_line(script, "CHECK_BUILD(%s,\n%s);", script_name(script, OBJECT_PROGRAM, id), text.data);
    }
    free(recorded);
    sources_free(&sources);
    buffer_free(&options);
    buffer_free(&text);
}

/* The order of the kernels is the driver's, so each is made by its name. */
void programs_kernels(struct script *script, struct statement *statement) {
    const struct value created = statement->call.outputs[OUTPUT_CREATED];
    calls_become(statement, API_clCreateKernel);
    for (size_t i = 0; i < value_items(&created); i++) {
        const struct kernel *kernel = objects_kernel(script_objects(script), created.list[i]);
        if (!kernel)
            continue;
        *calls_input(statement, ROLE_NAME) = value_text(kernel->name);
        statement->call.outputs[OUTPUT_RESULT] = value_number(kernel->id);
        calls_regular(script, statement);
    }
}
