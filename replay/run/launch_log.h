/* The player's side of `struct launch_log`. */
#pragma once

#include "replay/run/driver_call.h"

/* Before a launch. */
void launch_log_attach(struct player *player, struct driver_call *current);

/* Once all commands have ended. */
void launch_log_take(struct player *player);
