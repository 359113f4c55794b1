/* Handlers for kernel arguments and launches, with their snapshots. */
#pragma once

#include "replay/run/driver_call.h"

handler launches_set_argument, launches_launch, launches_clone;

/* What to pass the driver for an argument that the model has. It lasts as long as the call. */
const void *launches_argument_value(struct player *player, struct driver_call *current,
                                    const struct argument *argument);
