/* Replays and judges one trace, as `cltape replay` was asked to. */
#pragma once

#include "replay/run/checked_replay.h"
#include "viewer/reports/suite.h"

struct replay_request {
    struct checked_replay_request replay;
    const char *output;
    double max_slowdown; /* or 0 */
    bool force, anonymous;
    bool is_one_of_many; /* then a wait has a limit, and the new trace may take the old one's place */
};

/* Fills the entry, whose path is set. Where there is no verdict, its `json` stays empty and its `text` says
 * why. */
void one_trace_replay(struct replay_request request, struct suite_entry *entry);

/* Gives the entry the outcome of a trace that could not be replayed. */
void one_trace_refuse(struct suite_entry *entry, const char *why);
