/* Works out, with no device, what memory held before or after a call: from uploads, fills and copies, and
 * from what snapshots and reads saw of it, also later. */
#pragma once

#include "schema/walk.h"

enum recall_state {
    RECALL_UNWRITTEN,
    RECALL_KNOWN,
    RECALL_UNKNOWN,
    RECALL_LOST /* unknown, and overwritten since */
};

/* The bytes [offset, offset + size) of an object that owns its bytes. */
struct recollection {
    uint64_t root, offset, size;
    bool after;

    /* Set by recall(), from malloc: NULL if the trace does not have the object. */
    unsigned char *bytes, *states;
    uint64_t unknown; /* how many are RECALL_UNKNOWN */
};

/* Errors are the trace's. */
bool recall(struct trace *trace, uint64_t call, struct recollection *wanted, size_t count);
