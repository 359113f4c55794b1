/* The player's side of `struct probe`. */
#pragma once

#include "replay/player.h"

/* Whether the current call is to be issued. At the probe's place, takes the contents and stops the pass. */
bool probe_admits(struct player *player);

/* Takes the contents now, if the pass has a probe and is still running. */
void probe_take(struct player *player);
