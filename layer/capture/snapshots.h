/* The `snapshots` option: stores what a launch left in an object. */
#pragma once

#include "layer/capture/invocation.h"

/* After the launch is enqueued. This is the one place where the layer waits for the device, so that no later
 * command can change the object first; and only while no user event could hold the launch back. */
void snapshots_take(const struct invocation *invocation, const struct object *memory, uint64_t index);
