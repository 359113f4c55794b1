/* What the recording saw change in the host's memory, for the rules that are about that. */
#pragma once

#include "analysis/lint/linting.h"

struct host_change_row {
    uint64_t call, origin, memory, offset, bytes;
};

/* A zeroed struct is empty. */
struct host_changes {
    struct buffer rows; /* struct host_change_row, by call */
};

void host_changes_load(struct host_changes *changes, struct trace *trace, enum host_change kind);

/* Gives each row of a call in turn, then NULL. `after` starts as NULL. */
const struct host_change_row *host_changes_next(const struct host_changes *changes, uint64_t call,
                                                const struct host_change_row *after);

/* Whether the recording checked only a sample of a range of this size. */
bool host_changes_are_sampled(struct trace *trace, uint64_t size);
