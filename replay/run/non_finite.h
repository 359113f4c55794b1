/* Finds the first launch that makes a NaN or an infinity from finite inputs. All earlier commands must have
 * ended. */
#pragma once

#include "replay/run/player.h"

/* Before a launch: whether all its floating-point inputs are finite. */
bool non_finite_is_absent(struct player *player);

/* After such a launch has ended: reports it if an output has more of them than before. */
void non_finite_check(struct player *player);

/* After any other command or launch: what it may have written has to be counted again. */
void non_finite_forget(struct player *player);
