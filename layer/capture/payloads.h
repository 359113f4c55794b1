/* Takes bytes from the program's memory: hashes each chunk, and sends those that the writer has not had. */
#pragma once

#include "core/api/record.h"
#include "core/model/region.h"
#include "layer/capture/parallel_loop.h"

struct taking {
    struct loop loop;
    struct region region;
    const void *base;
    bool sends;
    _Atomic bool failed;
    struct data *record; /* followed by the hashes */
};

/* Begins to take the region at `base`, perhaps on other threads. Unless `sends`, it is only hashed. */
void payloads_begin(struct taking *taking, const struct region *region, const void *base, bool sends);

/* Waits for that. Returns one hash per chunk, valid until the end, or NULL when out of memory. */
const struct hash *payloads_hashes(struct taking *taking);

/* Records the payload as `data`, whose size is filled in, or drops it if that is NULL. */
void payloads_end(struct taking *taking, const struct data *data);

/* All three at once. */
void payloads_take(struct data data, const struct region *region, const void *base);

/* From here on, every chunk counts as new. */
void payloads_forget_sent(void);

void payloads_forget(void);
