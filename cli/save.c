/* cltape save: copies out what has been recorded of a program that is still running. */
#include "cli/commands.h"
#include "cli/running_writer.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/device/timing.h"
#include "schema/store.h"
#include "schema/trace.h"

#include <argp.h>
#include <limits.h>
#include <stdlib.h>

enum { KEY_FORCE = 256 };

struct request {
    int pid;
    const char *output;
    bool force;
};

static int parse_pid(const char *text) {
    char *end;
    long pid = strtol(text, &end, 10);
    if (*end || pid <= 0 || pid > INT_MAX)
        exit(message_fail("'%s' is not a process id", text));
    return (int)pid;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    struct request *request = state->input;
    if (key == 'o')
        request->output = text;
    else if (key == KEY_FORCE)
        request->force = true;
    else if (key == ARGP_KEY_ARG && !request->pid)
        request->pid = parse_pid(text);
    else if (key == ARGP_KEY_ARG || (key == ARGP_KEY_END && !(request->pid && request->output)))
        exit(message_fail("save needs one process id, and -o for the trace"));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* The copy ends as the trace of a program that was killed at this moment would. */
static bool write_copy(const struct ring *ring, const char *path, struct error *error) {
    struct trace *trace = trace_open(ring->path, error);
    if (!trace)
        return false;
    bool is_open = !trace_integer(trace, "end_ns", 0), copied = trace_copy(trace, path);
    trace_ok(trace, error);
    trace_close(trace);
    struct store *store = copied ? store_open(path, error) : NULL;
    if (!store)
        return false;
    if (is_open && !ring->stopped_early && !ring->layer_stopped)
        store_set(store, "cut_short", VALUE_OF_NULL);
    if (is_open)
        store_set(store, "end_ns", value_number(timing_now()));
    store_set(store, "derived", value_text("save of a running program"));
    store_drop_unused_chunks(store, &(struct table){0});
    return store_close(store, error);
}

int command_save(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"output", 'o', "TRACE", 0, "The trace to write", 0},
        {"force", KEY_FORCE, NULL, 0, "Overwrite an existing file", 0},
        {0}};
    static const struct argp ARGP = {OPTIONS, parse, "PID -o TRACE",
                                     .doc = "Copy out what has been recorded of a running program, which "
                                            "runs on. With keep_last, that is the present window."};
    struct request request = {0};
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);
    struct error error = {0};
    struct output output = {0};
    struct buffer copy = {0};
    struct ring *ring = running_writer_find(request.pid, &error);
    if (ring && output_begin(&output, request.output, OUTPUT_TRACE, request.force,
                             (const char *[]){ring->path, NULL}, &error)) {
        buffer_printf(&copy, "%s/copy", output.folder);
        if (running_writer_catch_up(ring, &error) && write_copy(ring, buffer_text(&copy), &error))
            store_pack(buffer_text(&copy), output.draft, 0, &error);
        output_finish(&output, &error);
    }
    buffer_free(&copy);
    return error_is_set(&error) ? message_fail("%s", error.text) : EXIT_MATCH;
}
