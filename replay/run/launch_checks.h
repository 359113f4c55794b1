/* The player's side of `struct launch_checks`: runs each launch by itself, between a look at its inputs and
 * one at its outputs. */
#pragma once

#include "replay/run/driver_call.h"

/* Makes any call with its handler. */
void launch_checks_run(struct player *player, struct driver_call *current, handler *handle);
