/* Writes a trace file. A transaction is always open; errors are sticky, in `database.error`. */
#pragma once

#include "core/api/record.h"
#include "schema/batch.h"
#include "schema/log_folding.h"

#include <zstd.h>

struct store {
    struct database database;
    struct batch calls, timings;
    struct log_folding *folding; /* or NULL */
    bool is_unshared;            /* no other connection can use its log */
    ZSTD_CCtx *compressor;
    int level; /* of zstd; callers may change it */
    char *packed;
    uint64_t incompressible; /* large chunks in a row */
    int64_t first_offset;    /* among the timings */
};

/* Makes a trace in `path`, which is empty or, with mode 0600, made here. NULL, with `error` set, on failure.
 */
struct store *store_create(const char *path, struct error *error);

/* Opens a trace to add to it or change it. Unlike a new one, it survives a power cut: it then holds at least
 * what it did at the last store_sync(). */
struct store *store_open(const char *path, struct error *error);

/* Brings a copy of a trace from its format to this version's. */
void store_renew_format(struct store *store, int64_t from);

/* Makes all that was stored visible to readers, and safe from the death of this process. */
bool store_commit(struct store *store);

/* Makes what was committed safe from a power cut. */
void store_sync(struct store *store);

/* Folds what was committed from the log into the file, and gives the log's space back. False if a reader is
 * in the way. */
bool store_shrink_log(struct store *store);

enum { STORE_LONGEST_LOG = 128 << 20 };

/* For a store that grows for long: has the log folded in by another thread, and by the time that it holds
 * this much. Call it once. */
void store_limit_log(struct store *store, uint64_t bytes);
uint64_t store_log_size(struct store *store);

/* Writes the closed trace at `path` to `to`, an empty file, with nothing left of what was deleted from it. A
 * `page_size` of 0 is the usual one. */
bool store_pack(const char *path, const char *to, int page_size, struct error *error);

/* Drops what was stored since the last commit, and the error with it. */
void store_recover(struct store *store);

/* Commits, folds the log into the file so that one file remains, and frees the store. */
bool store_close(struct store *store, struct error *error);

/* The size that the file would have if it were closed now, but for batched rows. */
uint64_t store_size(struct store *store);

/* The same, less the pages that are free for new rows. */
uint64_t store_used(struct store *store);

/* A key of t_session. VALUE_NULL removes it. */
void store_set(struct store *store, const char *key, struct value value);

void store_note(struct store *store, enum note note, const struct value *values);
void store_timing(struct store *store, const struct timing *timing);

/* For a replay's results: when the driver had a call. `end` is 0 for one that it did not get. */
void store_host_time(struct store *store, uint64_t call, int64_t start, int64_t end);

/* Rows of (address, its module's load address, that module's path) for the call sites, by module. */
sqlite3_stmt *store_sites(struct store *store);

/* NULL and 0 for what is not known. */
void store_site_source(struct store *store, uint64_t address, const char *function, const char *file,
                       uint64_t line);

/* After that: gives each stack the place of its first frame in the user's own code. */
void store_stack_sites(struct store *store);

bool store_has_chunk(struct store *store, struct hash hash);

/* Does nothing if the chunk is there already. */
void store_chunk(struct store *store, struct hash hash, const void *bytes, size_t size);

/* Replaces any payload with the same call, role and index. */
void store_data(struct store *store, const struct data *data, const struct hash *hashes);

/* Removes the chunks that no payload names, but for those that were added to `spared`, which it frees. */
void store_spare_chunks(struct table *spared, const void *hashes, size_t count);
void store_drop_unused_chunks(struct store *store, struct table *spared);
