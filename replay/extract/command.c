/* cltape extract */
#include "analysis/compare/tolerance_options.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "core/recording/options.h"
#include "replay/commands.h"
#include "replay/extract/report.h"
#include "schema/anonymous.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of all page sizes, this one wastes the least on a full chunk. */
enum { HANG_SECONDS = 30, PAGE_SIZE = 2048 };
enum key { KEY_CALL = 256, KEY_CALLS, KEY_AGAINST, KEY_TIMEOUT, KEY_FORCE };

static const struct argp_option FLAGS[] = {
    {"call", KEY_CALL, "N", 0, "one launch", 1},
    {"calls", KEY_CALLS, "A..B", 0, "the launches and transfers in a range of calls", 1},
    {"against", KEY_AGAINST, "D", 0,
     "the first launch that differs from a replay on D, whose outputs are expected", 1},
    {"device", 'd', "D", 0, "the device under test, which also gives what the recording lacks", 2},
    {"timeout", KEY_TIMEOUT, "S", 0, "give up on a wait after S seconds", 2},
    {"output", 'o', "TRACE", 0, "the trace to write", 4},

    {"force", KEY_FORCE, NULL, 0, "overwrite an existing file", 4},
    {0}};

struct request {
    struct checked_replay_request replay;
    struct call_range range;
    int choices;
    const char *path;
    struct output output;
    bool one_launch, anonymous, force;
};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    struct pass_settings *settings = &request->replay.settings;
    request->choices += key == KEY_CALL || key == KEY_CALLS || key == KEY_AGAINST;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->replay.tolerance;
        state->child_inputs[1] = &request->anonymous;
        break;
    case ARGP_KEY_ARG:
        if (settings->trace)
            exit(message_fail("extract takes one trace, not also '%s'", value));
        settings->trace = value;
        break;
    case ARGP_KEY_END:
        if (!settings->trace || !request->path)
            exit(message_fail("extract needs a trace, and -o for the new one; see `cltape extract --help`"));
        if (request->choices != 1)
            exit(message_fail("extract needs exactly one of --call, --calls and --against"));
        break;
    case KEY_CALL:
        request->range.first = request->range.last = message_require_number("--call", value, 1);
        request->one_launch = true;
        break;
    case KEY_CALLS:
        request->range = message_require_range("--calls", value);
        break;
    case KEY_AGAINST:
        request->replay.against = value;
        break;
    case 'd':
        buffer_append(&settings->devices, &value, sizeof value);
        break;
    case KEY_TIMEOUT:
        settings->timeout = message_require_seconds("--timeout", value);
        break;
    case 'o':
        request->path = value;
        break;

    case KEY_FORCE:
        request->force = true;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* False after saying why. */
static bool find_first_difference(struct request *request, struct trace *trace) {
    struct checked_replay replay;
    bool ran = checked_replay_run(&request->replay, trace, &replay);
    uint64_t launch = ran ? judgement_first_launch(replay.judgement) : 0;
    if (ran && !launch)
        message_fail("no launch differs from its replay on '%s'%s", request->replay.against,
                     judgement_verdict(replay.judgement) == VERDICT_MATCH
                         ? ""
                         : ", but the verdict is not a match: see `cltape replay --against`");
    request->range = (struct call_range){launch, launch};
    checked_replay_free(&replay);
    return launch;
}

static int finish(struct request *request, const struct extraction *extraction, const char *path) {
    struct error error = {0};
    struct checked_replay replay = {0};
    struct buffer report = {0};
    struct checked_replay_request check = {request->replay.settings, .tolerance = request->replay.tolerance};
    check.settings.trace = path;
    check.settings.timings = true; /* for the description of the device */
    struct trace *extract = trace_open(path, &error);
    bool done = extract && checked_replay_run(&check, extract, &replay) &&
                store_pack(path, request->output.draft, PAGE_SIZE, &error) &&
                output_finish(&request->output, &error);
    if (done) {
        report_contents(&report, extraction, extract, request->path);
        buffer_puts(&report, "\nText for the report:\n\n");
        report_markdown(&report, extract, request->path, &replay, &check.tolerance);
        fputs(buffer_text(&report), stdout);
    } else if (error_is_set(&error)) {
        message_fail("%s", error.text);
    }
    buffer_free(&report);
    checked_replay_free(&replay);
    trace_close(extract);
    return done ? EXIT_MATCH : EXIT_TROUBLE;
}

static int extract(struct request *request, struct trace *trace) {
    struct error error = {0};
    struct pass_settings *settings = &request->replay.settings;
    const char *against = request->replay.against;
    if (against && !find_first_difference(request, trace))
        return EXIT_TROUBLE;
    /* A launch that was still running when the program died may never end. */
    if (!settings->timeout &&
        database_integer(
            &trace->database,
            DATABASE_SQL(
                &trace->database,
                "SELECT 1 FROM session, enqueues WHERE ended = 'abrupt' AND status IS NULL AND call_id <= ?",
                value_number(request->range.last > INT64_MAX ? INT64_MAX : request->range.last)),
            0))
        settings->timeout = HANG_SECONDS;
    struct extraction extraction = {*settings, settings->devices, .replayed_outputs = against};
    struct buffer reference = {0};
    buffer_append(&reference, &against, sizeof against);
    extraction.settings.devices = against ? reference : settings->devices;
    char *path = extraction_run(&extraction, trace, request->range, &error);
    int status = path ? finish(request, &extraction, path) : message_fail("%s", error.text);
    extraction_free(&extraction);
    buffer_free(&reference);
    free(path);
    return status;
}

int command_extract(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {
        {&tolerance_argp, 0, NULL, 3}, {&anonymous_argp, 0, NULL, 5}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE (--call N | --calls A..B | --against D) -o TRACE",
        .children = CHILDREN,
        .doc = "Write a small trace with one launch or a range of calls, their inputs and their expected "
               "outputs. "
               "Print what it holds, and a text for a bug report.\v"
               "Extracting runs the trace's kernels, which on a CPU device is native code."};
    static struct request request;
    struct error error = {0};
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);
    struct trace *trace = trace_open(request.replay.settings.trace, &error);
    if (trace && (trace_options(trace) & OPTION_NO_DATA))
        error_set(&error, "%s was recorded with no_data, so it holds no memory contents to extract",
                  request.replay.settings.trace);
    bool ready =
        !error_is_set(&error) &&
        (!request.replay.tolerance.settings_path ||
         tolerance_load_settings(&request.replay.tolerance, request.replay.settings.trace, &error)) &&
        (!request.one_launch || selection_check_launch(trace, request.range.first, &error)) &&
        output_begin(&request.output, request.path, OUTPUT_TRACE, request.force,
                     (const char *[]){request.replay.settings.trace, NULL}, &error);
    if (ready)
        changes_widen_facts(&request.replay.settings.changes, trace);
    if (ready && request.anonymous)
        anonymous_read(trace);
    int status = ready ? extract(&request, trace) : message_fail("%s", error.text);
    output_drop(&request.output);
    trace_close(trace);
    return status;
}
