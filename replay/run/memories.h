/* Handlers that make and free memory. What starts unwritten is filled with the pass's byte. */
#pragma once

#include "replay/run/driver_call.h"

/* Takes a STEP_RESTORE. */
void memories_restore(struct player *player, const struct step *step);

handler memories_create, memories_allocate, memories_free;
