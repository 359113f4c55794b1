/* Makes a large object on a CPU device already filled. Filling it would touch every page, however little the
 * program uses. Here the pages all show one small file of the fill, and the system copies those that change.
 */
#pragma once

#include "replay/run/driver_call.h"

/* False, with nothing made, if that does not suit this object or this pass. */
bool prefilled_create(struct player *player, struct driver_call *current, const struct memory *shape,
                      uint8_t fill);
