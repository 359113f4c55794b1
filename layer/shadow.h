/* Copies the source of an upload that an earlier command has yet to fill, with no wait. The copy is an upload
 * too, so it sees what the program's own does, whether the driver reads a source at the call or when the
 * command runs. */
#pragma once

#include "core/record.h"
#include "layer/intercept.h"

/* Enqueues the copy ahead of the invocation's command, and records it as `data` once it has ended. */
void shadow_take(struct invocation *invocation, struct data data, const struct region *region,
                 const void *base);
