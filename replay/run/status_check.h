/* Compares the status of a call with the recorded one, and says what a difference means. */
#pragma once

#include "replay/run/driver_call.h"

/* Returns whether the call succeeded in both. */
bool status_check(struct player *player, const struct driver_call *current);
