/* cltape.ini: tolerances and types by kernel, and waivers (docs/regression-suite.md). It may come with a
 * stranger's trace, so it holds nothing that could run. */
#pragma once

#include "analysis/asked_tolerance.h"
#include "core/base/error.h"

struct kernel_settings {
    char *pattern;
    struct tolerance tolerance; /* the targets of its types are parameters */
};

/* Patterns are NULL where any will do. */
struct waiver {
    char *name, *trace, *device, *kernel, *rule;
    struct buffer reason;
    int line;
    struct waiver_use {
        bool has_met_device, could_apply, has_applied;
    } * use; /* shared with child processes */
};

struct settings_file {
    char *path;
    struct buffer kernels, waivers;
};

/* Reads `given`, or with NULL the cltape.ini beside the trace. NULL if there is none, and on an error. Each
 * file is read once, and lives as long as the process. */
const struct settings_file *settings_file_load(const char *given, const char *trace, struct error *error);

/* Gives each file that has been read in turn, then NULL. */
const struct settings_file *settings_file_next(const struct settings_file *previous);

/* The tolerance for what a kernel wrote. `kernel` may be NULL. */
const struct tolerance *settings_file_tolerance(const struct tolerance *asked, const char *kernel);

#define SETTINGS_HELP "the settings file (default: cltape.ini beside the trace)"
