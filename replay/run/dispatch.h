/* Finds the handler for each call of a plan. */
#pragma once

#include "replay/run/player.h"

/* Takes a STEP_CALL or a STEP_FAILED_CALL. */
void dispatch_call(struct player *player, const struct step *step);
