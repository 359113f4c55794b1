/* A replay that waits for each launch hides a race between queues. This runs each pair of commands that lint
 * calls unordered the other way round, and takes the match away from a program in which they conflict. */
#pragma once

#include "replay/run/checked_replay.h"

void unordered_pairs_settle(const struct checked_replay_request *request, struct trace *trace,
                            struct checked_replay *replay);
