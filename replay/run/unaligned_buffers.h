/* A sub-buffer whose offset this device cannot align gets bytes of its own, which are copied from its parent
 * before each command that uses it and back afterwards. */
#pragma once

#include "replay/run/driver_call.h"

struct unaligned_uses {
    size_t count;
    struct unaligned_use {
        const struct live *live;
        uint64_t size;
        bool written;
    } * items;
    cl_event copied;
};

/* Around the driver's call of a command. They change its wait list and its event, if it uses any such object.
 */
void unaligned_buffers_copy_in(struct player *player, struct driver_call *current,
                               struct unaligned_uses *uses);
void unaligned_buffers_copy_back(struct player *player, struct driver_call *current,
                                 struct unaligned_uses *uses);
