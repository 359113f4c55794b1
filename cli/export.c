/* cltape export: writes a trace, or a part of it, in another format. */
#include "viewer/export/export.h"
#include "cli/commands.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "schema/anonymous.h"
#include "schema/conclusions.h"

#include <argp.h>

enum call_use { CALL_REFUSED, CALL_OPTIONAL, CALL_REQUIRED };

/* A format has one of the two writers. `call` is 0 without --call. */
static const struct format {
    const char *name, *purpose;
    bool (*to_file)(struct trace *trace, FILE *out, struct error *error);
    bool (*to_folder)(struct trace *trace, uint64_t call, const char *folder, struct error *error);
    enum call_use call;
} FORMATS[] = {
    {"perfetto", "the timeline as Trace Event JSON", .to_file = export_perfetto},
    {"dot", "the data flow between launches, for Graphviz", .to_file = export_dot},
    {"npy", "the memory that --call read or wrote, for NumPy", .to_folder = export_npy,
     .call = CALL_REQUIRED},
    {"sources", "the kernels' sources, to edit for replay --sources", .to_folder = export_sources},
    {"c", "a C program that makes the calls and checks their results", .to_folder = export_c},
};

struct request {
    const char *trace, *format, *output;
    uint64_t call;
    bool force, anonymous;
};

enum { OPTION_FORMAT = 256, OPTION_CALL, OPTION_FORCE };

static const struct argp_option OPTIONS[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "One of the formats below", 0},
    {"output", 'o', "PATH", 0, "The file or folder to write", 0},
    {"call", OPTION_CALL, "N", 0, "Only this call, in the formats that can", 0},
    {"force", OPTION_FORCE, NULL, 0, "Overwrite an existing file", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &request->anonymous;
    else if (key == OPTION_FORMAT)
        request->format = text;
    else if (key == 'o')
        request->output = text;
    else if (key == OPTION_CALL)
        request->call = message_require_number("--call", text, 1);
    else if (key == OPTION_FORCE)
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
                        .children = (const struct argp_child[]){{&anonymous_argp, 0, NULL, 0}, {0}}};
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

static bool write_output(const struct format *format, const struct request *request, struct trace *trace,
                         struct error *error) {
    struct output output;
    FILE *out;
    if (!output_begin(&output, request->output, format->to_folder ? OUTPUT_FOLDER : OUTPUT_FILE,
                      request->force, (const char *const[]){request->trace, NULL}, error))
        return false;
    if (format->to_folder) {
        format->to_folder(trace, request->call, output.draft, error);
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
        return message_fail("export needs -o, with the %s to write", format->to_folder ? "folder" : "file");
    if (format->call == (request.call ? CALL_REFUSED : CALL_REQUIRED))
        return message_fail("--format %s %s --call", format->name, request.call ? "does not take" : "needs");

    struct error error = {0};
    struct trace *trace =
        format->to_folder ? trace_open(request.trace, &error) : conclusions_open(request.trace, &error);
    if (trace && request.anonymous)
        anonymous_read(trace);
    bool written = trace && trace_ok(trace, &error) && write_output(format, &request, trace, &error);
    trace_close(trace);
    return written ? EXIT_MATCH : message_fail("%s", error.text);
}
