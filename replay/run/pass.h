/* One run of a trace's calls on a device. It happens in a child process, so that a kernel may crash or hang;
 * the caller must not have used OpenCL itself. The results go to a scratch file for analysis/compare/. */
#pragma once

#include "replay/run/pass_report.h"
#include "replay/run/pass_settings.h"

struct pass {
    struct pass_report *report;
    double seconds;
    char *path;            /* of the scratch file */
    struct trace *results; /* that file, opened with the trace as its fallback */
};

/* False, with `error` set, if the pass could not be run or its file read. A refusal is in the report. */
bool pass_run(const struct pass_settings *settings, struct trace *trace, struct pass *pass,
              struct error *error);

/* Removes the scratch file. Takes a zeroed struct. */
void pass_free(struct pass *pass);
