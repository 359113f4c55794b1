/* Replays command buffers as such, where the device has them and the pass has no need to look at single
 * commands. Otherwise the plan gives their commands as ordinary ones. */
#pragma once

#include "replay/run/driver_call.h"

/* Before the first step. */
void command_buffers_start(struct player *player);

/* For every call of the extension. */
handler command_buffers_call;
