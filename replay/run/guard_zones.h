/* Lays each buffer between two zones of known bytes, which a kernel has no right to touch. */
#pragma once

#include "core/model/effects.h"
#include "replay/run/driver_call.h"

/* Makes the buffer or sub-buffer in that way, if it can be. `host` has its initial contents, or is NULL. */
bool guard_zones_create(struct player *player, struct driver_call *current, const struct memory *shape,
                        const void *host);

/* After a launch has ended: reports a write through this argument, and mends the zones. */
void guard_zones_check(struct player *player, cl_command_queue queue, const struct kernel *kernel,
                       const struct effect *effect);
