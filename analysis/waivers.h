/* Applies the waivers of a settings file. What one waives is counted and shown, never hidden. */
#pragma once

#include "analysis/finding.h"
#include "analysis/settings_file.h"

/* A zeroed struct waives nothing. */
struct waivers {
    const struct settings_file *file;
    const char *trace; /* its path */
    const char *device;
};

/* The waiver for something that a kernel did, or NULL. With a NULL `kernel` or `rule`, only one that names
 * none will do. */
const struct waiver *waivers_find(const struct waivers *waivers, const char *kernel, const char *rule);

/* Whether any that names a kernel is for this trace and device. */
bool waivers_name_kernel(const struct waivers *waivers);

/* Adds one to the count of the waiver's line in `waived`. */
void waivers_count(struct remarks *waived, const struct waiver *waiver, uint64_t call);

/* Once a trace is judged: notes which could have applied, and which are in `waived`. A waiver of a rule of
 * lint or sanitize could apply only to findings, and any other only to a comparison. */
void waivers_settle(const struct waivers *waivers, const struct remarks *waived, bool is_of_findings);

/* Moves the findings that are waived to `findings->waived`, and settles the waivers. With no device, it takes
 * the recorded one. */
void waivers_apply(struct waivers waivers, struct trace *trace, struct findings *findings);

/* Adds a line for each that could have applied and has not. With `is_whole_suite`, also for those whose trace
 * is not there. */
void waivers_list_unused(struct remarks *unused, bool is_whole_suite);
