/* The host's side of fine-grained SVM and USM, which it reads and writes with no call. */
#pragma once

#include "replay/player.h"

/* Writes what the host wrote before the current call. */
void fine_grained_apply_stores(struct player *player);

/* Takes the current call's results. */
void fine_grained_take_results(struct player *player);
