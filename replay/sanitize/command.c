/* cltape sanitize */
#include "analysis/waivers.h"
#include "replay/commands.h"
#include "replay/html_option.h"
#include "replay/run_options.h"
#include "replay/sanitize/sanitizer.h"
#include "viewer/reports/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { KEY_KERNEL = 256, KEY_CALLS, KEY_NO_OCLGRIND, KEY_SETTINGS, KEY_JSON, KEY_SARIF };

static const struct argp_option FLAGS[] = {
    {"kernel", KEY_KERNEL, "NAME", 0, "check only this kernel's launches", 1},
    {"calls", KEY_CALLS, "A..B", 0, "check only the launches in this range of calls", 1},
    {"no-oclgrind", KEY_NO_OCLGRIND, NULL, 0, "leave out the checks that need Oclgrind", 1},
    {"settings", KEY_SETTINGS, "FILE", 0, SETTINGS_HELP, 1},
    {"json", KEY_JSON, NULL, 0, "print one JSON object, with every finding", 1},
    {"sarif", KEY_SARIF, NULL, 0, "print a SARIF log, for an editor or a CI service", 1},
    {0}};

struct request {
    struct sanitizer sanitizer;
    const char *settings;
    struct html_option html;
    bool json, sarif;
};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs, (void *[]){&request->sanitizer.settings, &request->html},
               2 * sizeof(void *));
    else if (key == KEY_KERNEL)
        request->sanitizer.launches.kernel = value;
    else if (key == KEY_CALLS)
        request->sanitizer.launches.calls = message_require_range("--calls", value);
    else if (key == KEY_SETTINGS)
        request->settings = value;
    else if (key == KEY_NO_OCLGRIND)
        request->sanitizer.no_oclgrind = true;
    else if (key == KEY_JSON || key == KEY_SARIF)
        *(key == KEY_JSON ? &request->json : &request->sarif) = true;
    else if (key == ARGP_KEY_SUCCESS && request->json && request->sarif)
        exit(message_fail("give --json or --sarif, not both"));
    else
        return run_options_take_trace(&request->sanitizer.settings, key, value, state);
    return 0;
}

/* A filter that takes no launch would seem to clear the program. */
static bool check_filter(const struct launch_filter *filter, struct database *database, struct error *error) {
    return (!filter->kernel && !filter->calls.first && filter->calls.last == UINT64_MAX) ||
           database_integer(
               database,
               DATABASE_SQL(
                   database,
                   "SELECT 1 FROM launches WHERE kernel = ifnull(?, kernel) AND call_id BETWEEN ? AND ?",
                   value_text(filter->kernel), value_number(filter->calls.first),
                   value_number(MIN(filter->calls.last, INT64_MAX))),
               0) ||
           error_set(error, "--kernel and --calls choose no launch; the `launches` view lists them");
}

static bool write_page(struct request *request, struct traced_findings *traced, struct error *error) {
    struct buffer text = {0};
    findings_make_anonymous(traced);
    buffer_puts(&text, "{");
    findings_json(json_compact(&text), traced, 1);
    buffer_puts(&text, "}");
    bool written =
        html_option_write(&request->html, request->sanitizer.settings.trace, buffer_text(&text), error);
    buffer_free(&text);
    return written;
}

int command_sanitize(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {{&run_argp, 0, NULL, 2}, {&html_argp, 0, NULL, 1}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE",
        .children = CHILDREN,
        .doc = "Check a trace's kernels for stray accesses, uninitialised values, races and the first NaN. "
               "One device is enough.\v"
               "Exit status: 0 no error, 1 an error, 2 the job could not be done, 3 no error but not all of "
               "the trace was run.\n"
               "It runs the trace's kernels, which on a CPU device is native code."};
    static struct request request = {.sanitizer.launches.calls.last = UINT64_MAX};
    struct sanitizer *sanitizer = &request.sanitizer;
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);

    struct error error = {0};
    struct traced_findings traced = {.path = sanitizer->settings.trace};
    sanitizer->findings = &traced.findings;
    const struct settings_file *file = settings_file_load(request.settings, traced.path, &error);
    sanitizer->trace = error_is_set(&error) ? NULL : run_options_open(&sanitizer->settings, &error);
    bool ran = sanitizer->trace && html_option_begin(&request.html, traced.path, &error) &&
               check_filter(&sanitizer->launches, &sanitizer->trace->database, &error) &&
               sanitizer_run(sanitizer, &error);
    if (ran) {
        waivers_apply((struct waivers){file, traced.path, sanitizer->device}, sanitizer->trace,
                      &traced.findings);
        findings_print(&traced, 1, request.json, request.sarif);
        ran = write_page(&request, &traced, &error);
    }
    int status = !ran                                               ? message_fail("%s", error.text)
                 : findings_count(&traced.findings, SEVERITY_ERROR) ? EXIT_DIFFER
                 : sanitizer->is_incomplete                         ? EXIT_INCOMPLETE
                                                                    : EXIT_MATCH;
    sanitizer_free(sanitizer);
    findings_free(&traced.findings);
    trace_close(sanitizer->trace);
    return status;
}
