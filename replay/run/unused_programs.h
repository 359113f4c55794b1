/* A replay leaves out the programs of which no kernel is launched, with all calls on them and their kernels.
 */
#pragma once

#include "replay/run/player.h"

void unused_programs_find(struct player *player);
bool unused_programs_own(const struct player *player, const struct call *call);
