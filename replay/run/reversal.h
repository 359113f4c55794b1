/* Runs two commands that nothing orders the other way round, as the pass's settings ask. Until then, each
 * command that need not wait for the first is waited for, so that it is clear which bytes each of the two
 * changes. */
#pragma once

#include "replay/run/driver_call.h"

/* Around the driver's call of each command. */
void reversal_before(struct player *player, struct driver_call *current);
void reversal_after(struct player *player, struct driver_call *current);
