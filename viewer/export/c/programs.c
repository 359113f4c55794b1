#include "viewer/export/c/programs.h"

#include "core/source/includes.h"
#include "schema/lookup.h"
#include "viewer/export/c/arguments.h"

#include <stdlib.h>

/* Writes the files, lists them for `struct recording`, and makes the program from the first. */
static void create(struct main_file *file, const struct variable *program, const struct sources *sources) {
    folder_put_sources(&file->folder, sources);
    for (const struct source_file *source = sources->files; source < sources->files + sources->count;
         source++) {
        buffer_printf(&file->sources, "    \"%s\",\n", source->name);
        for (size_t i = 0; i < source->text.size; i++)
            file->sources_hash = (file->sources_hash ^ (uint8_t)source->text.data[i]) * 0x100000001B3;
    }
    main_file_line(file, "%s = program_from_source(%s, \"%s\");", program->name,
                   main_file_name(file, OBJECT_CONTEXT, program->context), sources->files[0].name);
}

static struct variable *declare(struct main_file *file, const struct call *call) {
    struct variable *program = main_file_declare(file, OBJECT_PROGRAM, call_result(call));
    program->context = call_number(call, ROLE_CONTEXT);
    return program;
}

void programs_source(struct main_file *file, struct statement *statement) {
    struct sources sources;
    uint64_t id = call_result(&statement->call); /* also that of its first build */
    if (sources_load(&file->folder.trace->database, id, id, &sources) && sources.count)
        create(file, declare(file, &statement->call), &sources);
    else
        main_file_refuse(file, "the trace lacks the source");
    sources_free(&sources);
}

/* The options as a literal, with the exported folder in place of those of the recording's machine. */
static void put_options(struct main_file *file, struct buffer *out, const char *recorded,
                        const struct sources *sources) {
    struct buffer options = {0};
    struct error lack = {0};
    if (!sources_options(sources, recorded, &options, &lack))
        main_file_refuse(file, "%s", lack.text);
    if (recorded || options.size)
        main_file_literal(out, options.data, options.size);
    else
        buffer_puts(out, "NULL");
    buffer_free(&options);
}

void programs_binary(struct main_file *file, struct statement *statement) {
    struct variable *program = declare(file, &statement->call);
    const struct payload *binary = call_payloads_find(&file->plan.payloads, DATA_INPUT, 0);
    uint64_t id = call_result(&statement->call);
    struct sources sources;
    struct buffer options = {0};
    if (sources_load(&file->folder.trace->database, 0, id, &sources) && sources.count) {
        program->prebuilt = !lookup_program(file->folder.trace, id).origin_was_compiled;
        put_options(file, &options, sources.options, &sources);
        main_file_line(file, "/* The recorded program loaded the binary of this build. */");
        create(file, program, &sources);
        main_file_line(file, "CHECK_BUILD(%s,\n%s(%s, 0, NULL,\n%s,\n%sNULL, NULL));", program->name,
                       program->prebuilt ? "clBuildProgram" : "clCompileProgram", program->name, options.data,
                       program->prebuilt ? "" : "0, NULL, NULL, ");
    } else if (binary) {
        file->has_binaries = true;
        main_file_line(file, "%s = program_from_binary(%s, \"%s\");", program->name,
                       main_file_name(file, OBJECT_CONTEXT, program->context), main_file_data(file, binary));
    } else {
        main_file_refuse(file, "the trace lacks the binary");
    }
    sources_free(&sources);
    buffer_free(&options);
}

void programs_il(struct main_file *file, struct statement *statement) {
    const struct payload *il = call_payloads_find(&file->plan.payloads, DATA_INPUT, 0);
    if (!il) {
        main_file_refuse(file, "the trace lacks the SPIR-V");
        return;
    }
    main_file_line(file, "host = load(\"%s\", NULL);", main_file_data(file, il));
    statement->given[ROLE_SOURCES] = "host";
    statement_write(file, statement);
    main_file_line(file, "free(host);");
}

void programs_compile(struct main_file *file, struct statement *statement) {
    const struct call *call = &statement->call;
    uint64_t id = call_number(call, ROLE_PROGRAM);
    uint64_t build = lookup_build(file->folder.trace, call->id);
    struct program_facts facts = lookup_program(file->folder.trace, id);
    const struct variable *program = main_file_find(file, OBJECT_PROGRAM, id);
    if (program && program->prebuilt)
        return;
    struct sources sources = {0};
    struct buffer options = {0}, text = {0};
    if (program && facts.has_source && sources_load(&file->folder.trace->database, build, id, &sources) &&
        build != id && (sources.count > 1 || facts.has_files)) {
        /* A later build may include other files than the first did. */
        main_file_line(file, "CHECK(clReleaseProgram(%s));", program->name);
        create(file, program, &sources);
    }
    char *recorded = value_strdup(call_input(call, ROLE_OPTIONS));
    put_options(file, &options, call_has(call, ROLE_OPTIONS) ? recorded : NULL, &sources);
    statement->given[ROLE_OPTIONS] = options.data;
    call_set(&statement->call, ROLE_DEVICES, VALUE_OF_NULL);
    arguments_call(file, call, statement->given, &text);

    bool links = call->function->id == API_clLinkProgram;
    if (call->returned && call->status != CL_SUCCESS) {
        main_file_line(file, links ? "EXPECT(%s,\n(%s, status));" : "EXPECT(%s,\n%s);",
                       api_constant_name(call->status), text.data);
    } else if (links) {
        const char *name = call->returned ? declare(file, call)->name : "host";
        main_file_line(file, "%s = %s;", name, text.data);
        main_file_line(file, "CHECK_BUILD(%s, status);", name);
    } else if (call_has(call, ROLE_CALLBACK) && !lookup_build_has_kernels(file->folder.trace, build)) {
        main_file_line(file, "%s; /* the trace does not tell whether this succeeded */", text.data);
    } else {
        main_file_line(file, "CHECK_BUILD(%s,\n%s);", main_file_name(file, OBJECT_PROGRAM, id), text.data);
    }
    free(recorded);
    sources_free(&sources);
    buffer_free(&options);
    buffer_free(&text);
}
