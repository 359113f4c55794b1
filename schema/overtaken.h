/* When threads enqueue on one in-order queue at once, a call that was entered later can reach the driver
 * first. The commands' times show that. A command that was overtaken is held back until those that ran before
 * it have had their turn. It had not returned by then, so nothing in between can depend on it. */
#pragma once

#include "schema/call_rows.h"

/* Fills t_overtaken for the queues in `queues`, which has their ids with commas between them. */
void overtaken_store(struct database *database, const char *queues);

enum { OVERTAKEN_FENCES = 3 };

/* A zeroed struct holds nothing back. */
struct overtaken {
    uint64_t fences[OVERTAKEN_FENCES]; /* no command is held back as far as one of these calls */
    struct buffer held;
    struct call_row released;
};

/* Returns whether the call was overtaken, and is now held back. */
bool overtaken_hold(struct overtaken *overtaken, struct trace *trace, const struct call_row *row);

/* The next held command whose turn has come once all calls up to `reached` have had theirs, or NULL. */
const struct call_row *overtaken_release(struct overtaken *overtaken, uint64_t reached);
