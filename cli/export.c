/* cltape export: writes a trace, or a part of it, in another format. */
#include "viewer/export/export.h"
#include "analysis/compare/tolerance_options.h"
#include "cli/commands.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "core/recording/options.h"
#include "schema/anonymous.h"
#include "schema/conclusions.h"
#include "viewer/export/npy.h"

#include <argp.h>
#include <stdlib.h>

/* A format has one of the two writers, or is NumPy's, which takes a struct array_request. */
static const struct format {
    const char *name, *purpose;
    bool (*to_file)(struct trace *trace, FILE *out, struct error *error);
    bool (*to_folder)(struct trace *trace, const char *folder, struct error *error);
} FORMATS[] = {
    {"perfetto", "the timeline as Trace Event JSON", .to_file = export_perfetto},
    {"dot", "the data flow between launches, for Graphviz", .to_file = export_dot},
    {"npy", "the memory that --call read or wrote, for NumPy", .to_file = NULL},
    {"sources", "the kernels' sources, to edit for replay --sources", .to_folder = export_sources},
    {"c", "a C program that makes the calls and checks their results", .to_folder = export_c},
};

struct request {
    const char *trace, *format, *output;
    struct array_request arrays;
    const char *device;
    bool force, anonymous;
};

enum { KEY_FORMAT = 256, KEY_FORCE };

static const struct argp_option OPTIONS[] = {
    {"format", KEY_FORMAT, "FORMAT", 0, "One of the formats below", 0},
    {"output", 'o', "PATH", 0, "The file or folder to write", 0},
    {"device", 'd', "D", 0, "With npy: where to replay, if the recording lacks the bytes", 0},
    {"force", KEY_FORCE, NULL, 0, "Overwrite an existing file", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &request->anonymous;
        state->child_inputs[1] = &request->arrays;
        return 0;
    }
    if (key == KEY_FORMAT)
        request->format = text;
    else if (key == 'o')
        request->output = text;
    else if (key == 'd')
        request->device = text;
    else if (key == KEY_FORCE)
        request->force = true;
    else if (key == ARGP_KEY_ARG && !request->trace)
        request->trace = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void parse_arguments(int argc, char **argv, struct request *request) {
    struct buffer help = {0};
    buffer_puts(&help, "Write a trace in another format.\vFormats:\n");
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        buffer_printf(&help, "  %-9s %s\n", FORMATS[i].name, FORMATS[i].purpose);
    struct argp argp = {.options = OPTIONS,
                        .parser = parse,
                        .args_doc = "TRACE",
                        .doc = buffer_text(&help),
                        .children = (const struct argp_child[]){
                            {&anonymous_argp, 0, NULL, 0}, {&array_argp, 0, "With npy:", 1}, {0}}};
    argp_parse(&argp, argc, argv, 0, NULL, request);
    buffer_free(&help);
}

static const struct format *find_format(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(FORMATS); i++)
        if (!strcmp(FORMATS[i].name, name))
            return &FORMATS[i];
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", FORMATS[i].name);
    if (name)
        message_fail("unknown format '%s': use one of %s", name, buffer_text(&names));
    else
        message_fail("export needs --format, with one of %s", buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

/* Lists the arrays. If the recording lacks any of their bytes, the program that can replay takes over. */
static bool find_arrays(struct arrays *arrays, const struct request *request, struct trace *trace, int argc,
                        char **argv, struct error *error) {
    if (trace_options(trace) & OPTION_NO_DATA)
        return error_set(error, "cannot export %s: it was recorded with no_data", request->trace);
    if (!arrays_list(arrays, trace, &request->arrays, error))
        return false;
    arrays_recall(arrays);
    EACH_ARRAY (array, arrays)
        for (enum recall_time time = RECALL_BEFORE; time <= RECALL_AFTER; time++)
            if (npy_takes(&request->arrays, array, time) && arrays_lack(arrays, array, time) &&
                trace_ok(trace, error))
                exit(command_on_device(argc, argv));
    return trace_ok(trace, error);
}

static bool write_output(const struct format *format, const struct request *request, struct trace *trace,
                         const struct arrays *arrays, struct error *error) {
    struct output output;
    FILE *out;
    if (!output_begin(&output, request->output, format->to_file ? OUTPUT_FILE : OUTPUT_FOLDER, request->force,
                      (const char *const[]){request->trace, NULL}, error))
        return false;
    if (format->to_folder) {
        format->to_folder(trace, output.draft, error);
    } else if (!format->to_file) {
        npy_write(&(struct folder){output.draft, trace, error}, arrays, &request->arrays);
    } else if ((out = output_open(&output, error))) {
        format->to_file(trace, out, error);
        output_close(&output, out, error);
    }
    return output_finish(&output, error);
}

int command_export(int argc, char **argv) {
    struct request request = {0};
    parse_arguments(argc, argv, &request);
    if (!request.trace)
        return message_fail("export needs a trace: see 'cltape help export'");
    const struct format *format = find_format(request.format);
    if (!format)
        return EXIT_TROUBLE;
    if (!request.output)
        return message_fail("export needs -o, with the %s to write", format->to_file ? "file" : "folder");
    bool is_npy = !format->to_file && !format->to_folder;
    const struct array_request *asked = &request.arrays;
    if (is_npy != !!asked->call)
        return message_fail("--format %s %s --call", format->name, is_npy ? "needs" : "does not take");
    if (!is_npy && (asked->memory || asked->argument || asked->before || asked->has_type ||
                    asked->types.types.size || request.device))
        return message_fail("--memory, --argument, --before, --type and --device are for --format npy");

    struct error error = {0};
    struct arrays arrays = {0};
    struct trace *trace =
        format->to_file ? conclusions_open(request.trace, &error) : trace_open(request.trace, &error);
    if (trace && request.anonymous)
        anonymous_read(trace);
    bool written = trace && trace_ok(trace, &error) &&
                   (!is_npy || find_arrays(&arrays, &request, trace, argc, argv, &error)) &&
                   write_output(format, &request, trace, &arrays, &error);
    arrays_free(&arrays);
    tolerance_free(&request.arrays.types);
    trace_close(trace);
    return written ? EXIT_MATCH : message_fail("%s", error.text);
}
