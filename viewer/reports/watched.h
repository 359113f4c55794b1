/* What `cltape watch` prints. */
#pragma once

#include "analysis/compare/request.h"
#include "analysis/plan/source_lines.h"
#include "analysis/remarks.h"
#include "core/base/json.h"
#include "core/model/watch_points.h"

/* Where two logs part. */
struct watched_parting {
    size_t at[SIDES];
    bool has_value[SIDES];          /* a side that does not run that step has none */
    int side;                       /* whose line it is */
    bool reads_local, reads_global; /* a value that it loaded from there differs */
    /* Of the first operand that differs, or else of the value: how many representable floats apart the two
     * are, or UINT64_MAX for integers; and whether one is a denormal and the other zero. */
    uint64_t distance;
    bool is_flushed;
};

struct watched {
    uint64_t call, item[3];
    uint32_t dimensions;
    const char *kernel;
    struct watched_side {
        const char *device;          /* NULL for a reference that there is not */
        const struct buffer *values; /* struct logged_value */
        struct source_lines *lines;
    } sides[SIDES];
    bool is_cut, outputs_differ, has_parted;
    bool is_partial; /* some lines could not be logged, so the values may have parted earlier */
    struct watched_parting parting;
    struct remarks notes;
};

/* Steps back through the operands and indices of the value at `step`. `*at` starts at `step`. NULL at the
 * end. */
const struct logged_value *watched_operand(const struct buffer *values, size_t step, size_t *at);

/* The line at which the sides part. */
struct source_line watched_parting_line(const struct watched *watched);

void watched_parting_text(struct buffer *out, const struct watched *watched);
void watched_parting_json(struct json out, const char *key, const struct watched *watched);

void watched_text(struct buffer *out, const struct watched *watched);
void watched_json(struct json out, const struct watched *watched);
