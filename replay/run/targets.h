/* Maps the recorded platforms and devices onto those that are present. */
#pragma once

#include "replay/run/driver_call.h"

/* Fills the live devices and platforms, and the report's device. Refuses the pass if one cannot be found. */
void targets_choose(struct player *player);

handler targets_partition, targets_create_context, targets_create_queue;

/* Replaces a list of devices, at the call's ROLE_DEVICES, by the distinct ones that the context has here. */
void targets_narrow_devices(struct driver_call *current, const struct live *context);
