/* One run of a trace's calls on a device. It happens in a child process, so that a kernel may crash or hang;
 * the caller must not have used OpenCL itself. The results go to a scratch file for analysis/compare/. */
#pragma once

#include "replay/run/pass_report.h"
#include "replay/run/pass_settings.h"

struct pass {
    struct pass_report *report;
    double seconds;
    char *path;            /* of the scratch file */
    struct trace *results; /* that file; it falls back on the earlier pass, if any, and the trace */
};

/* False, with `error` set, if the pass could not be run or its file read. A refusal is in the report. */
bool pass_run(const struct pass_settings *settings, struct trace *trace, struct pass *pass,
              struct error *error);

/* Why a pass did not get to its end. */
const char *pass_stop_reason(const struct pass_report *report);

/* Gives one of its payloads of PROBE_CALL. False if it did not get that far. */
bool pass_load_probed(const struct pass *pass, enum data_role role, uint64_t index, struct buffer *out);

/* Whether each result and snapshot that both have is the same, bit for bit. */
bool pass_same_results(const struct pass *a, const struct pass *b);

/* Removes the scratch file. Takes a zeroed struct. */
void pass_free(struct pass *pass);

/* The settings of the reference device, which gets none of the changes. With "" it is the recorded one. Free
 * their `devices`. */
struct pass_settings pass_reference_settings(const struct pass_settings *tested, const char *device);
