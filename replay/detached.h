/* A sub-buffer whose offset this device cannot align gets bytes of its own, which are copied from its parent
 * before each command that uses it and back afterwards. */
#pragma once

#include "replay/player.h"

struct detour {
    size_t count;
    struct detached_use {
        const struct live *live;
        uint64_t size;
        bool written;
    } * uses;
    cl_event copied;
};

/* Around the driver's call of a command. They change its wait list and its event, if it uses any such object.
 */
void detached_before(struct player *player, struct issue *issue, struct detour *detour);
void detached_after(struct player *player, struct issue *issue, struct detour *detour);
