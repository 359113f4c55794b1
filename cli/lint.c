#include "analysis/lint/lint.h"
#include "analysis/waivers.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "core/base/message.h"
#include "viewer/reports/findings.h"

#include <stdio.h>
#include <stdlib.h>

static enum exit_status lint_one(struct traced_findings *traced, const char *settings) {
    struct error error = {0};
    struct waivers waivers = {settings_file_load(settings, traced->path, &error), .trace = traced->path};
    struct trace *trace = error_is_set(&error) ? NULL : trace_open(traced->path, &error);
    if (trace) {
        lint_trace(&traced->findings, trace, &(struct lint_request){0});
        waivers_apply(waivers, trace, &traced->findings);
        parsing_report_losses(&trace->parsing);
    }
    bool has_gap = trace && lint_has_gap(trace), done = trace && trace_ok(trace, &error);
    trace_close(trace);
    if (!done)
        return message_fail("%s", error.text);
    return findings_count(&traced->findings, SEVERITY_ERROR) ? EXIT_DIFFER
           : has_gap                                         ? EXIT_INCOMPLETE
                                                             : EXIT_MATCH;
}

int command_lint(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"json", KEY_JSON, .doc = "Print one JSON object, with every finding"},
        {"settings", KEY_SETTINGS, "FILE", .doc = SETTINGS_HELP},
        {"sarif", KEY_SARIF, .doc = "Print a SARIF log, for an editor or a CI service"},
        {0}};
    static const struct argp ARGP = {OPTIONS, .args_doc = "TRACE...",
                                     .doc = "Find where the program breaks OpenCL's rules, even if its "
                                            "results were right. It needs no device."
                                            "\vExit status: 0 no error, 1 an error, 2 the job could not be "
                                            "done, 3 no error but the trace has a gap."};
    struct reading reading = reading_parse(ARGP, argc, argv, 1, SIZE_MAX);
    if (reading.json && reading.sarif)
        return message_fail("give --json or --sarif, not both");
    struct traced_findings *traces = message_allocate(reading.count * sizeof *traces);
    enum exit_status worst = EXIT_MATCH;
    size_t count = 0;
    for (size_t i = 0; i < reading.count; i++) {
        traces[count] = (struct traced_findings){.path = reading.operands[i]};
        enum exit_status status = lint_one(&traces[count], reading.settings);
        worst = message_worse(worst, status);
        if (status == EXIT_TROUBLE)
            findings_free(&traces[count].findings);
        else
            count++;
    }
    if (count)
        findings_print(traces, count, reading.json, reading.sarif);
    while (count)
        findings_free(&traces[--count].findings);
    free(traces);
    return worst;
}
