/* Finds where a driver puts the layers of a 1D image array in host memory: see transfer_other_layer_pitch().
 */
#pragma once

#include "layer/capture/invocation.h"

/* Corrects the host's side of a read, a write or the creation of `memory`, where the driver goes by the row
 * pitch. A tiny image of our own shows that, the first time that it matters. */
void image_arrays_correct(const struct invocation *invocation, const struct object *memory,
                          struct region *on_host);
