/* cltape show */
#include "core/base/message.h"
#include "core/recording/options.h"
#include "replay/commands.h"
#include "replay/inspect/history.h"
#include "replay/inspect/replayed_arrays.h"
#include "replay/run_options.h"
#include "viewer/reports/arrays.h"

#include <inttypes.h>
#include <stdlib.h>

enum { KEY_RANGE = 256, KEY_HISTORY, KEY_REPLAY, KEY_JSON };

static const struct argp_option FLAGS[] = {
    {"range", KEY_RANGE, "A..B", 0, "only these elements, counted from 0", 2},
    {"history", KEY_HISTORY, "ELEMENT", 0,
     "with --memory: every call that changed this element, or the pixel at X,Y", 2},
    {"replay", KEY_REPLAY, NULL, 0, "replay even where the recording has the bytes", 2},
    {"json", KEY_JSON, NULL, 0, "print as JSON", 2},
    {0}};

struct request {
    struct pass_settings settings;
    struct array_request arrays;
    struct call_range range;
    const char *history;
    bool has_range, replay, json;
};

static void check(const struct request *request) {
    const struct array_request *arrays = &request->arrays;
    if (request->history && (!arrays->memory || arrays->call || arrays->before || request->has_range))
        exit(message_fail("--history needs --memory, and takes no --call, --before or --range"));
    if (!request->history && !arrays->call)
        exit(message_fail(
            "show needs --call N, or --memory ID with --history; `cltape dump` lists the calls"));
}

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    request->replay |= key == KEY_REPLAY;
    request->json |= key == KEY_JSON;
    request->has_range |= key == KEY_RANGE;
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs, (void *[]){&request->arrays, &request->settings}, 2 * sizeof(void *));
    else if (key == KEY_RANGE)
        request->range = message_require_range("--range", value);
    else if (key == KEY_HISTORY)
        request->history = value;
    else if (key == ARGP_KEY_SUCCESS)
        check(request);
    else if (key != KEY_REPLAY && key != KEY_JSON)
        return run_options_take_trace(&request->settings, key, value, state);
    return 0;
}

static bool is_shown(const struct array_request *request, const struct array *array, enum recall_time time) {
    (void)array;
    return request->before == (time == RECALL_BEFORE);
}

static void show(const struct request *request, const struct replayed_arrays *found, struct error *error) {
    bool is_named = request->arrays.memory || request->arrays.argument || !found->arrays.is_launch;
    EACH_ARRAY (array, &found->arrays) {
        uint64_t count = region_size(&array->region) / layout_stride(&array->layout);
        if (is_named && request->has_range && request->range.first >= count)
            error_set(error, "--range starts at element %" PRIu64 ", and there are %" PRIu64,
                      request->range.first, count);
    }
    if (!error_is_set(error))
        arrays_print(&(struct shown_arrays){&found->arrays,
                                            request->arrays.before ? RECALL_BEFORE : RECALL_AFTER,
                                            found->device, request->has_range ? &request->range : NULL,
                                            !is_named && !request->has_range},
                     stdout, request->json);
}

int command_show(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {
        {&array_argp, 0, NULL, 1}, {&run_argp, 0, "Where it has to replay:", 3}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE --call N\nTRACE --memory ID --history ELEMENT",
        .children = CHILDREN,
        .doc = "Print memory as it was after or before a call, or each argument of a launch in brief.\v"
               "What the recording lacks is replayed. That runs the trace's kernels, which on a CPU device "
               "is native code."};
    static struct request request;
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);

    struct error error = {0};
    struct replayed_arrays found = {0};
    struct trace *trace = run_options_open(&request.settings, &error);
    if (trace && (trace_options(trace) & OPTION_NO_DATA))
        error_set(&error, "%s was recorded with no_data, so it holds no memory contents",
                  request.settings.trace);
    else if (trace && request.history && arrays_list(&found.arrays, trace, &request.arrays, &error))
        history_print(trace, request.settings, BUFFER_ITEMS(&found.arrays.items, struct array),
                      request.history, request.json, &error);
    else if (trace && !request.history &&
             replayed_arrays_load(&found, trace, &request.arrays, &request.settings, request.replay, is_shown,
                                  &error))
        show(&request, &found, &error);
    if (trace)
        trace_ok(trace, &error);
    replayed_arrays_free(&found);
    trace_close(trace);
    return error_is_set(&error) ? message_fail("%s", error.text) : EXIT_MATCH;
}
