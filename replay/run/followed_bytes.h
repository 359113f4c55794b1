/* The player's side of `struct followed_bytes`. */
#pragma once

#include "replay/run/driver_call.h"

/* Whether the call that is about to be made may write them. */
bool followed_bytes_are_written(struct player *player, struct driver_call *current);

/* Looks after such a call, or with NULL after a store by the host. Whatever waits for the call then waits for
 * the look. */
void followed_bytes_look(struct player *player, struct driver_call *current);

/* Once all commands have ended. */
void followed_bytes_take(struct player *player);
