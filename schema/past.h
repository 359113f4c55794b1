/* Drops what lies before a checkpoint from a trace that is being written. The calls that made the live
 * objects stay. The trace is sound after each of the two steps, and each ends with a commit. */
#pragma once

#include "core/model/kernel.h"
#include "schema/store.h"

/* The gap of a payload that there was no room for. */
#define PAST_LOST_DATA "the program moved more bytes between two checkpoints than keep_last holds"

/* The highest ids in the tables whose rows many calls share. */
struct shared_rows {
    uint64_t argsets, bindings, bounds, kernels;
};

struct past {
    uint64_t checkpoint; /* its call */
    int64_t time;
    struct shared_rows rows;
    struct buffer calls, kernels, programs; /* uint64_t: those that stay */
    struct buffer payloads;                 /* each a struct data and its hashes */
    const char *flaw;                       /* why no replay can start there, or NULL */
};

static inline size_t past_payload_size(const struct data *data) {
    return sizeof *data + chunk_count(data->size) * sizeof(struct hash);
}

/* Makes the trace start at the checkpoint. */
void past_drop_calls(struct store *store, const struct past *past);

/* Then removes the rows that only the dropped calls used, but for chunks. */
void past_drop_rows(struct store *store, const struct past *past);

void past_free(struct past *past);
