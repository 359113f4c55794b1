/* cltape pack: makes a whole trace fit to send. */
#include "analysis/unneeded_data.h"
#include "cli/commands.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "schema/anonymous.h"
#include "schema/revise.h"
#include "viewer/reports/revealed.h"

#include <argp.h>
#include <stdio.h>
#include <stdlib.h>

/* The best level takes about a second for each few MiB. */
enum { BEST_LEVEL = 19, LARGE_LEVEL = 9, LARGE_BYTES = 32 << 20, KEY_FORCE = 256 };

struct request {
    const char *trace, *output;
    bool force, anonymous;
};

static error_t parse(int key, char *text, struct argp_state *state) {
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &request->anonymous;
    else if (key == 'o')
        request->output = text;
    else if (key == KEY_FORCE)
        request->force = true;
    else if (key == ARGP_KEY_ARG && !request->trace)
        request->trace = text;
    else if (key == ARGP_KEY_ARG || (key == ARGP_KEY_END && !(request->trace && request->output)))
        exit(message_fail("pack needs one trace, and -o for the new one"));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool write_copy(const struct request *request, struct trace *trace, const char *path,
                       struct error *error) {
    struct store *store = trace_copy(trace, path) ? store_open(path, error) : NULL;
    if (!trace_ok(trace, error) || !store)
        return false;
    store_renew_format(store, trace->format);
    store->level = store_size(store) > LARGE_BYTES ? LARGE_LEVEL : BEST_LEVEL;
    revise_drop_unused_programs(store, trace);
    struct buffer unneeded = {0};
    unneeded_data_list(trace, &unneeded);
    revise_repack_chunks(store, trace, &unneeded);
    buffer_free(&unneeded);
    if (request->anonymous)
        anonymous_store(store);
    return store_close(store, error) && trace_ok(trace, error);
}

static void list(const char *path, struct error *error) {
    struct trace *packed = trace_open(path, error);
    struct buffer text = {0};
    if (packed)
        revealed_list(&text, packed, path);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
    trace_close(packed);
}

int command_pack(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"output", 'o', "TRACE", 0, "The trace to write", 0},
        {"force", KEY_FORCE, NULL, 0, "Overwrite an existing file", 0},
        {0}};
    static const struct argp_child CHILDREN[] = {{&anonymous_argp, 0, NULL, 0}, {0}};
    static const struct argp ARGP = {OPTIONS, parse, "TRACE -o TRACE",
                                     "Write a copy of a trace that is fit to send: anonymous, without the "
                                     "programs and uploads that nothing uses, "
                                     "and packed harder. List what it still reveals.",
                                     .children = CHILDREN};
    struct request request = {0};
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);

    struct error error = {0};
    struct output output = {0};
    struct buffer copy = {0};
    struct trace *trace = trace_open(request.trace, &error);
    if (trace && output_begin(&output, request.output, OUTPUT_TRACE, request.force,
                              (const char *[]){request.trace, NULL}, &error)) {
        buffer_printf(&copy, "%s/copy", output.folder);
        if (write_copy(&request, trace, buffer_text(&copy), &error))
            store_pack(buffer_text(&copy), output.draft, 0, &error);
        if (output_finish(&output, &error))
            list(request.output, &error);
    }
    buffer_free(&copy);
    trace_close(trace);
    return error_is_set(&error) ? message_fail("%s", error.text) : EXIT_MATCH;
}
