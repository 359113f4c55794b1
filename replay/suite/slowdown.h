/* --max-slowdown: a kernel that has become slower is a failure. */
#pragma once

#include "replay/run/checked_replay.h"

void slowdown_check(struct checked_replay *replay, struct trace *trace, double factor);
