/* cltape explain */
#include "analysis/compare/tolerance_options.h"
#include "core/base/output.h"
#include "core/device/timing.h"
#include "core/recording/anonymous_option.h"
#include "replay/commands.h"
#include "replay/explain/bug_report.h"
#include "replay/html_option.h"
#include "replay/run_options.h"

#include <sys/param.h>

enum { DEFAULT_SECONDS = 300, HANG_SECONDS = 15 };

enum { KEY_AGAINST = 256, KEY_TIME_LIMIT, KEY_JSON };

static const struct argp_option FLAGS[] = {
    {"against", KEY_AGAINST, "D", 0, "take a replay on D as the reference, instead of the recording", 1},
    {"time-limit", KEY_TIME_LIMIT, "S", 0, "start no check or experiment after S seconds (default 300)", 1},
    {"output", 'o', "DIR", 0, "write a bug report: the text, the launch as a trace, and a C program", 4},
    {"json", KEY_JSON, NULL, 0, "print as JSON", 4},
    {0}};

struct request {
    struct inquiry inquiry;
    double seconds;
    const char *output;
    struct html_option html;
    bool json, anonymous;
};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    struct checked_replay_request *replay = &request->inquiry.request;
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs,
               (void *[]){&replay->settings, &replay->tolerance, &request->anonymous, &request->html},
               4 * sizeof(void *));
    else if (key == KEY_AGAINST)
        replay->against = value;
    else if (key == KEY_TIME_LIMIT)
        request->seconds = message_require_seconds("--time-limit", value);
    else if (key == 'o')
        request->output = value;
    else if (key == KEY_JSON)
        request->json = true;
    else
        return run_options_take_trace(&replay->settings, key, value, state);
    return 0;
}

static int explain(struct request *request, struct output *output) {
    struct inquiry *inquiry = &request->inquiry;
    const struct explanation *explanation = &inquiry->explanation;
    struct error error = {0};
    struct buffer text = {0};
    run_options_limit_waits(&inquiry->request.settings, inquiry->trace, HANG_SECONDS);
    inquiry->deadline = 1e-9 * (double)timing_now() + request->seconds;
    if (!inquiry_run(inquiry))
        return EXIT_TROUBLE;

    (request->json ? explanation_json : explanation_text)(&text, explanation);
    fputs(buffer_text(&text), stdout);
    if (request->output)
        bug_report_write(inquiry, output->draft, request->anonymous, &error);
    buffer_clear(&text);
    findings_make_anonymous(&inquiry->explanation.traced);
    explanation_json(&text, explanation);
    html_option_write(&request->html, inquiry->request.settings.trace, buffer_text(&text), &error);
    buffer_free(&text);
    if (!trace_ok(inquiry->trace, &error) || !output_finish(output, &error))
        return message_fail("%s", error.text);
    bool is_partial = explanation->verdict == VERDICT_INCOMPLETE || inquiry->sanitizer.is_incomplete;
    return explanation->cause ? EXIT_DIFFER : is_partial ? EXIT_INCOMPLETE : EXIT_MATCH;
}

int command_explain(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {{&run_argp, 0, NULL, 2},
                                                 {&tolerance_argp, 0, NULL, 3},
                                                 {&anonymous_argp, 0, NULL, 5},
                                                 {&html_argp, 0, NULL, 4},
                                                 {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE",
        .children = CHILDREN,
        .doc = "Find the first wrong launch, try one cause after another, and say whose fault it is.\v"
               "Exit status: 0 nothing is wrong, 1 something is, 2 the job could not be done, 3 something "
               "could not be judged.\n"
               "It runs the trace's kernels, which on a CPU device is native code."};
    static struct request request = {.seconds = DEFAULT_SECONDS};
    struct inquiry *inquiry = &request.inquiry;
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);

    struct error error = {0};
    struct output output = {0};
    inquiry->trace = run_options_open(&inquiry->request.settings, &error);
    bool ready =
        inquiry->trace && html_option_begin(&request.html, inquiry->request.settings.trace, &error) &&
        tolerance_load_settings(&inquiry->request.tolerance, inquiry->request.settings.trace, &error) &&
        tolerance_check_targets(&inquiry->request.tolerance, inquiry->trace, &error) &&
        (!request.output || output_begin(&output, request.output, OUTPUT_FOLDER, request.html.force,
                                         (const char *[]){inquiry->request.settings.trace, NULL}, &error));
    int status = ready ? explain(&request, &output) : message_fail("%s", error.text);
    output_drop(&output);
    inquiry_free(inquiry);
    trace_close(inquiry->trace);
    return status;
}
