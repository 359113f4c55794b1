/* Checks a trace's kernels: by their source, on the device under test, and under Oclgrind (docs/sanitize.md).
 */
#pragma once

#include "analysis/finding.h"
#include "analysis/launch_filter.h"
#include "analysis/plan/source_lines.h"
#include "replay/run/pass.h"

struct sanitizer {
    /* Set by the caller. */
    struct trace *trace;
    struct pass_settings settings;
    const struct pass_settings *inputs; /* if set, of the replay that gives a simulated launch its inputs */
    struct launch_filter launches;
    struct findings *findings;
    bool no_oclgrind, simulates_only_suspects;
    double deadline; /* on timing_now()'s clock, in seconds; or 0 */

    char *device;              /* the name of the one under test */
    bool is_incomplete;        /* the device did not run all of the trace */
    struct buffer suspects;    /* uint64_t: launches that the caller or the device's checks point to */
    struct table tried, clean; /* the launches that Oclgrind was given, and those in which it found nothing */
    struct source_lines lines;
};

/* False if the trace cannot be replayed at all. It must be freed even then. */
bool sanitizer_run(struct sanitizer *sanitizer, struct error *error);
void sanitizer_free(struct sanitizer *sanitizer);

/* ---- For its checks */

/* Adds a finding about a launch, with its kernel and place. NULL if there is one already under `kind`, or too
 * many. */
struct finding *sanitizer_report(struct sanitizer *sanitizer, enum finding_rule rule, enum severity severity,
                                 uint64_t launch, uint64_t kind);

bool device_checks_run(struct sanitizer *sanitizer, struct error *error);
void simulated_checks_run(struct sanitizer *sanitizer);

/* Checks one more launch under Oclgrind. */
void simulated_checks_add(struct sanitizer *sanitizer, uint64_t launch);
