/* Finds the bytes of a draft's uploads that make no difference to its results. They may be anything that the
 * program's memory once held, so an extract has the fill in their place. */
#pragma once

#include "replay/run/pass.h"

#include <sys/param.h>

/* One upload of the draft. */
struct upload {
    uint64_t call, size;
    uint64_t root, offset; /* where its bytes go, in one run; `root` is 0 if they are strided */
    bool is_overwritten;   /* a command could write all over it */
    /* These have a bit for each byte, as isset() reads them, and are from malloc. */
    uint8_t *allowed_bits; /* if not NULL, the only bytes that may be found unused */
    uint8_t *unused_bits;  /* NULL if none is unused */
    uint64_t unused;
};

static inline bool upload_is_unused(const struct upload *upload, uint64_t at) {
    return upload->unused_bits && at < upload->size && isset(upload->unused_bits, at);
}

/* A run of the draft as it is, which other runs must equal. */
struct witness {
    struct pass_settings settings; /* with a probe of every object, at the end */
    const struct pass *pass;
};

/* The first witness is the device whose results are expected. A second must keep its own results, wrong as
 * they may be. False if the time ran out first. */
bool unused_bytes_find(struct trace *draft, const struct witness *witnesses, size_t witness_count,
                       struct upload *uploads, size_t count);

/* Whether two passes over the draft gave the same bytes. */
bool unused_bytes_same_results(const struct pass *a, const struct pass *b);
