/* Finds where commands may have run at the same time as, or ahead of, an earlier one that touches the same
 * bytes, with one of the two writing them. What the program does not put in order, the times on the device
 * may. Errors are the trace's. */
#pragma once

#include "core/model/byte_map.h"
#include "schema/walk.h"

/* Moments are the turns of a schedule over the whole trace, counted from 1. */
struct races {
    struct byte_map
        turns; /* for each storage: the turns at which it cannot be told what a command found there */
};

/* `fences` are those of walk_as_run(). */
void races_find(struct races *races, struct trace *trace, const uint64_t fences[OVERTAKEN_FENCES]);

static inline bool races_affect(const struct races *races, uint64_t storage, uint64_t turn) {
    return byte_map_at(&races->turns, storage, turn).value;
}

static inline void races_free(struct races *races) {
    byte_map_free(&races->turns);
}
