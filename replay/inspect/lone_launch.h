/* One launch, cut out of its trace with its inputs, to be run again and again. */
#pragma once

#include "replay/extract/extraction.h"

struct lone_launch {
    struct extraction extraction;
    struct trace *trace; /* the extract */
    char *path, *kernel;
    uint64_t recorded_call, call; /* in the trace that it came from, and in the extract */
    uint64_t build;
    uint32_t dimensions;
    uint64_t global[3], local[3], offset[3]; /* `local` is 0 where the driver chooses */
};

/* What the recording lacks of the inputs comes from a replay with `settings`. With `is_checked`, it refuses a
 * launch that would give another result by itself. It must be freed even after a failure. */
bool lone_launch_cut(struct lone_launch *lone, struct trace *trace, uint64_t call,
                     const struct pass_settings *settings, bool is_checked, struct error *error);

/* Settings for the trace that it came from, made to do the same to the extract. Free their changes. */
struct pass_settings lone_launch_settings(const struct lone_launch *lone,
                                          const struct pass_settings *settings);

/* Runs it, with a snapshot. False unless it ran to its end. The pass must be freed even then. */
bool lone_launch_run(const struct lone_launch *lone, struct pass_settings settings, struct pass *pass,
                     struct error *error);

void lone_launch_free(struct lone_launch *lone);
