/* Handlers for functions that a device may lack, where another keeps the meaning. */
#pragma once

#include "replay/run/driver_call.h"

/* For those of analysis/plan/equivalents.h. */
handler substitutes_portable;

/* For hints and notifications, which change no result. Drivers support them unevenly, so only the recorded
 * one gets them. */
handler substitutes_hint;

/* Changes the call to its portable form, if the device lacks the recorded one. */
void substitutes_if_lacking(struct player *player, struct driver_call *current);
