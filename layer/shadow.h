/* Copies the program's memory as it will be when a command starts, with no wait. That is for memory which an
 * earlier command has yet to fill, or which this one is about to overwrite. */
#pragma once

#include "core/record.h"
#include "layer/intercept.h"

/* Enqueues the copy ahead of the invocation's command, and records it as `data` once it has ended. */
void shadow_take(struct invocation *invocation, struct data data, const struct region *region,
                 const void *base);
