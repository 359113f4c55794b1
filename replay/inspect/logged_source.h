/* A lone launch's program, rewritten so that it can log its values, and the logs that it writes. */
#pragma once

#include "core/model/watch_points.h"
#include "replay/inspect/lone_launch.h"

struct logged_source {
    const struct lone_launch *lone;
    struct buffer points; /* struct watch_point */
    struct buffer answer; /* of cltape-source */
};

/* What one run is to log. */
struct logging {
    const bool *is_logged; /* for each point */
    const uint64_t
        *item;      /* its global id. With NULL, the log has a hash of each work-item's values instead. */
    uint64_t words; /* the most for that item */
};

struct value_log {
    struct buffer words;
    struct buffer values; /* struct logged_value */
    bool is_cut;
};

/* `device` is a run's results, which describe the device that will build it. It must be freed even after a
 * failure. */
bool logged_source_make(struct logged_source *source, const struct lone_launch *lone,
                        const struct changes *changes, struct trace *device, struct error *error);

static inline size_t logged_source_count(const struct logged_source *source) {
    return BUFFER_COUNT(&source->points, struct watch_point);
}

/* As lone_launch_run(). The log must be freed even after a failure. */
bool logged_source_run(const struct logged_source *source, const struct logging *logging,
                       struct pass_settings settings, struct pass *pass, struct value_log *log,
                       struct error *error);

/* The hash of a work-item, by its place in the launch, in a log that has those. */
uint32_t value_log_hash(const struct value_log *log, uint64_t index);

void value_log_free(struct value_log *log);
void logged_source_free(struct logged_source *source);
