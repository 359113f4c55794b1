/* Turns a recorded call's values into the words that a driver takes. */
#pragma once

#include "replay/player.h"

/* False if the call names an object that does not exist here, or has an argument that was not recorded.
 * Pointers to the program's own memory get a large, harmless region, for handlers to replace. */
bool arguments_rebuild(struct player *player, struct issue *issue);
