/* cltape replay */
#include "analysis/compare/tolerance_options.h"
#include "replay/commands.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/suspects.h"
#include "analysis/plan/argument_changes.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "replay/rewrite.h"
#include "replay/run/checked_replay.h"
#include "replay/run/unordered_pairs.h"
#include "replay/run_options.h"
#include "schema/lookup.h"
#include "viewer/reports/judgement_text.h"

#include <stdlib.h>

enum { MOST_REPEATS = 200 };
enum key { KEY_AGAINST = 256, KEY_ISOLATE, KEY_REPEAT, KEY_SNAPSHOTS, KEY_FORCE, KEY_JSON };

static const struct argp_option FLAGS[] = {
    {"against", KEY_AGAINST, "D", 0, "compare with a replay on D instead of the recording, launch by launch",
     1},
    {"isolate", KEY_ISOLATE, NULL, 0, "give each launch the reference's inputs", 1},
    {"repeat", KEY_REPEAT, "N", 0, "run N times, and name the kernels whose results vary", 1},
    {"output", 'o', "TRACE", 0, "write the replay as a trace, for diff", 4},
    {"snapshots", KEY_SNAPSHOTS, NULL, 0, "with -o: store what each launch left in memory", 4},
    {"force", KEY_FORCE, NULL, 0, "with -o: overwrite an existing file", 4},
    {"json", KEY_JSON, NULL, 0, "print the report as JSON", 4},
    {0}};

struct request {
    struct checked_replay_request replay;
    const char *output;
    bool force, json, anonymous;
};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    struct pass_settings *settings = &request->replay.settings;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->replay.tolerance;
        state->child_inputs[1] = &request->anonymous;
        state->child_inputs[2] = settings;
        break;
    case KEY_AGAINST:
        request->replay.against = value;
        break;
    case KEY_REPEAT:
        if ((request->replay.repeat = message_require_number("--repeat", value, 1)) > MOST_REPEATS)
            exit(message_fail("--repeat can be %d at most", MOST_REPEATS));
        break;
    case 'o':
        request->output = value;
        break;
    case KEY_ISOLATE:
    case KEY_SNAPSHOTS:
    case KEY_FORCE:
    case KEY_JSON:
        request->replay.isolate |= key == KEY_ISOLATE;
        settings->snapshots |= key == KEY_SNAPSHOTS;
        request->force |= key == KEY_FORCE;
        request->json |= key == KEY_JSON;
        break;
    default:
        return run_options_take_trace(settings, key, value, state);
    }
    return 0;
}

static bool check_request(const struct request *request, struct trace *trace, struct error *error) {
    const struct pass_settings *settings = &request->replay.settings;
    BUFFER_EACH (const struct argument_change, change, &settings->changes.arguments)
        if (request->output && strchr(change->text, '@'))
            return error_set(
                error,
                "-o cannot take --set-arg %s: the new trace would need more calls; leave out the range",
                change->text);
    if (settings->snapshots && !request->output)
        return error_set(error, "--snapshots needs -o, to say where they go");
    if (request->replay.isolate && !request->replay.against && !lookup_has_payloads(trace, DATA_SNAPSHOT))
        return error_set(
            error, "--isolate needs a reference for each launch: add --against, or record with --snapshots");
    return trace_ok(trace, error) && tolerance_check_targets(&request->replay.tolerance, trace, error);
}

static int replay(const struct request *request, struct trace *trace, struct output *output) {
    struct checked_replay replay;
    struct error error = {0};
    int status = EXIT_TROUBLE;
    if (checked_replay_run(&request->replay, trace, &replay)) {
        unordered_pairs_settle(&request->replay, trace, &replay);
        suspects_name(replay.judgement, trace);
        comparison_locate_kernels(replay.judgement, trace);
        if (request->output)
            rewrite_trace(trace, &request->replay.settings, BUFFER_ITEMS(&replay.tested, struct pass),
                          request->anonymous, output->draft, &error);
        bool written = output_finish(output, &error);
        judgement_print(replay.judgement, stdout, request->json);
        status = written ? judgement_exit_status(replay.judgement) : message_fail("%s", error.text);
    }
    output_drop(output);
    checked_replay_free(&replay);
    return status;
}

int command_replay(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {
        {&tolerance_argp, 0, NULL, 3}, {&anonymous_argp, 0, NULL, 5}, {&run_argp, 0, NULL, 2}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE",
        .children = CHILDREN,
        .doc = "Run a trace again on a device, and compare its results and status codes with the recording.\v"
               "Exit status: 0 match, 1 differ, crashed or hung, 2 could not replay, 3 incomplete.\n"
               "Replaying runs the trace's kernels, which on a CPU device is native code."};
    static struct request request;
    struct output output = {0};
    struct error error = {0};
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);
    const char *path = request.replay.settings.trace;
    request.replay.settings.timings = request.output;
    struct trace *trace = run_options_open(&request.replay.settings, &error);
    bool ready = trace && check_request(&request, trace, &error) &&
                 (!request.output || output_begin(&output, request.output, OUTPUT_TRACE, request.force,
                                                  (const char *[]){path, NULL}, &error));
    int status = ready ? replay(&request, trace, &output) : message_fail("%s", error.text);
    trace_close(trace);
    return status;
}
