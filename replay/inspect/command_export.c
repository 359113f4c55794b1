/* cltape export --format npy, which hands over to this program when it needs a replay. It has checked the
 * options. */
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "replay/commands.h"
#include "replay/inspect/replayed_arrays.h"
#include "replay/run_options.h"
#include "viewer/export/npy.h"

enum { KEY_FORMAT = 256, KEY_FORCE };

struct request {
    struct pass_settings settings;
    struct array_request arrays;
    const char *output;
    bool force, anonymous;
};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs, (void *[]){&request->settings, &request->arrays, &request->anonymous},
               3 * sizeof(void *));
    else if (key == 'o')
        request->output = value;
    else if (key == KEY_FORCE)
        request->force = true;
    else if (key != KEY_FORMAT)
        return run_options_take_trace(&request->settings, key, value, state);
    return 0;
}

int command_export(int argc, char **argv) {
    static const struct argp_option FLAGS[] = {{"format", KEY_FORMAT, .arg = "npy"},
                                               {"output", 'o', .arg = "DIR"},
                                               {"force", .key = KEY_FORCE},
                                               {0}};
    static const struct argp_child CHILDREN[] = {
        {.argp = &run_argp}, {.argp = &array_argp}, {.argp = &anonymous_argp}, {0}};
    static struct request request;
    argp_parse(&(struct argp){FLAGS, parse, .children = CHILDREN}, argc, argv, 0, NULL, &request);
    if (!request.output || !request.arrays.call)
        return message_fail("use `cltape export`");

    struct error error = {0};
    struct output output = {0};
    struct replayed_arrays found = {0};
    struct trace *trace = run_options_open(&request.settings, &error);
    if (trace && output_begin(&output, request.output, OUTPUT_FOLDER, request.force,
                              (const char *[]){request.settings.trace, NULL}, &error)) {
        if (replayed_arrays_load(&found, trace, &request.arrays, &request.settings, false, npy_takes, &error))
            npy_write(&(struct folder){output.draft, trace, &error}, &found.arrays, &request.arrays);
        if (output_finish(&output, &error) && found.device)
            message_note("what the recording lacks was replayed on %s", found.device);
    }
    replayed_arrays_free(&found);
    trace_close(trace);
    return error_is_set(&error) ? message_fail("%s", error.text) : EXIT_MATCH;
}
