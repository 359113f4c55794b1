/* Logs one work-item of a lone launch, on one device or on two, and makes sure that the logging changed no
 * result. */
#pragma once

#include "replay/inspect/logged_source.h"
#include "viewer/reports/watched.h"

struct watch {
    struct watched report;

    /* The rest is private. */
    struct watch_side {
        struct pass_settings settings;
        struct pass plain;
        struct logged_source source;
        bool *is_safe; /* for each point: logging it leaves the result alone */
        struct value_log log;
        struct source_lines lines;
    } sides[SIDES];
    const struct lone_launch *lone;
};

/* The settings are for the trace that the launch came from. `reference` may be NULL. With no `item`, it takes
 * one whose output differs, or else the first. It must be freed even after a failure. */
bool watch_run(struct watch *watch, const struct lone_launch *lone, const struct pass_settings *tested,
               const struct pass_settings *reference, const uint64_t *item, struct error *error);

void watch_free(struct watch *watch);
