/* Maps the recorded platforms and devices onto those that are present. */
#pragma once

#include "replay/player.h"

/* Fills the live devices and platforms, and the report's device. Refuses the pass if one cannot be found. */
void targets_choose(struct player *player);

/* Replaces a list of devices, at the issue's ROLE_DEVICES, by the distinct ones that the context has here. */
void targets_narrow_devices(struct issue *issue, const struct live *context);
