/* Replays a trace as often as it takes to judge it: on the device under test, on any reference device, and
 * again with other fills where that explains a difference. */
#pragma once

#include "analysis/compare/judgement.h"
#include "replay/run/pass.h"

struct checked_replay_request {
    struct pass_settings settings; /* for the device under test; the replay sets its fill and its folder */
    const char *against;           /* a reference device, or NULL for the recording */
    struct tolerance tolerance;
    bool isolate, lists_all;
    bool times_reference; /* it is repeated too */
    uint64_t repeat;      /* or 0 */
    struct changes reference_changes;
    bool skips_fills; /* it makes no further runs to explain a difference */
};

struct checked_replay {
    struct buffer tested, reference; /* struct pass; the first is the one judged */
    struct judgement *judgement;
    bool takes_turns; /* it waited for each launch, which hides a race between queues */
};

/* False if the job cannot be done, after saying why unless the settings are quiet. */
bool checked_replay_run(const struct checked_replay_request *request, struct trace *trace,
                        struct checked_replay *replay);

static inline struct pass *checked_replay_pass(const struct checked_replay *replay, int side) {
    return BUFFER_ITEMS(side == TESTED ? &replay->tested : &replay->reference, struct pass);
}

/* Also after a failure. */
void checked_replay_free(struct checked_replay *replay);
