/* --all: tells a kernel's own fault from a difference that it only inherits from a wrong input. */
#pragma once

#include "replay/run/checked_replay.h"

/* Also groups the list by kernel. */
void origins_find(const struct checked_replay_request *request, struct trace *trace,
                  struct judgement *judgement);
