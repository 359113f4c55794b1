#pragma once

#include "analysis/byte_walk.h"

/* Works out, with no device, what memory held before and after some commands: from uploads, fills and copies,
 * and from what reads and snapshots saw of it, also later. It notes where the trace has each byte, and loads
 * only those that are asked for. Errors are the trace's. */

enum recall_state {
    RECALL_UNKNOWN,
    RECALL_UNWRITTEN,
    RECALL_SEEN,    /* the recording has the byte, in that place */
    RECALL_DERIVED, /* it follows from a fill, a copy, or a kernel's promise only to read it */
};

enum recall_time { RECALL_BEFORE, RECALL_AFTER };

struct recall {
    /* Set by the caller. */
    struct trace *trace;
    uint64_t first, last;              /* the calls, in the order in which they ran; they may be one */
    uint64_t fences[OVERTAKEN_FENCES]; /* for walk_as_run() */
    struct table storages;             /* by id, with any value: those that will be asked about */

    /* Another command may have written one of them meanwhile, and the recording does not show whether it did.
     */
    bool is_raced;

    /* The rest is private. */
    struct byte_map at[2];
    struct buffer patterns;
};

void recall_find(struct recall *recall);

/* Whether the storage was there at that time. */
bool recall_has(const struct recall *recall, enum recall_time time, uint64_t storage);

/* Gives `size` bytes of a storage from `offset` on, with an enum recall_state for each. Those that are not
 * known stay as they are. */
void recall_load(const struct recall *recall, enum recall_time time, uint64_t storage, uint64_t offset,
                 uint64_t size, unsigned char *bytes, unsigned char *states);

void recall_free(struct recall *recall);
