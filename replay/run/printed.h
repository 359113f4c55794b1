/* Catches what kernels print, and writes it beside the pass's results: for each launch, its call id, the
 * size, and the text. */
#pragma once

#include "replay/run/player.h"

#define PRINTED_SUFFIX ".printed"

void printed_start(struct player *player, const char *results);

/* After a launch has ended. */
void printed_take(struct player *player);
