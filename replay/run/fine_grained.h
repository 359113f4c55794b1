/* The host's side of fine-grained SVM and USM, which it reads and writes with no call. */
#pragma once

#include "replay/run/player.h"

/* These take a STEP_STORE and a STEP_CHECK. */
void fine_grained_store(struct player *player, const struct step *step);
void fine_grained_take_result(struct player *player, const struct step *step);
