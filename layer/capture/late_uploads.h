/* Takes the bytes of an upload whose source may change before the driver reads it, with no wait. Drivers
 * differ in when they read a source, NVIDIA's even by its size, so the bytes are read back from where they
 * went. */
#pragma once

#include "layer/capture/invocation.h"

/* After the upload is enqueued with an event: reads the region of `memory` behind it, and records that as
 * `data` once it has ended. If the program asked for an event it gets that of the read, so that nothing it
 * does next can come first; that event `stands_for` the upload's in queries. */
void late_uploads_take(struct invocation *invocation, struct data data, const struct object *memory,
                       const struct region *region);
