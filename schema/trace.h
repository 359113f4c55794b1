/* Reads a trace, which may be damaged or hostile, or still being recorded. The file is opened read-only and
 * seen as it was at that moment. The public views are the reader's own, never the file's. Errors are sticky,
 * in `database.error`. One thread at a time. */
#pragma once

#include "core/api/call.h"
#include "core/api/record.h"
#include "core/device/driver_identity.h"
#include "core/model/region.h"
#include "schema/database.h"
#include "schema/parsing.h"

#include <sys/stat.h>
#include <zstd.h>

struct trace {
    struct database database;
    int64_t format;
    struct parsing parsing;
    struct trace *fallback; /* if set, where to look for the chunks that this file lacks */
    ZSTD_DCtx *decompressor;
    char *chunk;
    struct stat opened;
    bool takes_rows; /* the SQL function of call_rows.c is defined */
};

/* NULL, with `error` set, for a file that is missing, foreign, damaged or of a newer format. The tables that
 * an older one lacks are there, and empty. To read verdicts on copies or on arguments, use
 * conclusions_open(). */
struct trace *trace_open(const char *path, struct error *error);
void trace_close(struct trace *trace);

/* Copies the trace's error, if it has one, to `error`. Returns whether all is well. */
bool trace_ok(const struct trace *trace, struct error *error);

/* Whether its path still leads to the file as it was opened, or to the same one still growing. Sets the
 * trace's error if not. */
bool trace_is_unchanged(struct trace *trace);

/* The driver of a recorded device. */
struct driver_identity trace_driver(struct trace *trace, uint64_t device);

/* Keys of t_session. The text is from malloc, or NULL. */
int64_t trace_integer(struct trace *trace, const char *key, int64_t otherwise);
char *trace_text(struct trace *trace, const char *key);

/* Whether the recording ended while the program ran on, so that what it shows as unfinished may have ended.
 */
bool trace_stopped_early(struct trace *trace);

/* The call of the checkpoint at which it starts, or 0. The calls before that only make the objects. */
static inline uint64_t trace_checkpoint(struct trace *trace) {
    return trace_integer(trace, "checkpoint", 0);
}

/* The enum option_flag bits that it was recorded with. */
unsigned trace_options(struct trace *trace);

/* A stored payload. A zeroed struct can be filled again and again; payload_free() ends that. */
struct payload {
    struct data data;
    struct buffer hashes;
};

static inline struct hash payload_hash(const struct payload *payload, size_t chunk) {
    return BUFFER_ITEMS(&payload->hashes, struct hash)[chunk];
}

static inline void payload_free(struct payload *payload) {
    buffer_free(&payload->hashes);
}

/* False if there is none. */
bool trace_payload(struct trace *trace, uint64_t call, enum data_role role, uint64_t index,
                   struct payload *out);

/* Steps through payloads in the order of call, role and index: gives the first one after `payload->data`,
 * which starts zeroed, or false. */
bool trace_next_payload(struct trace *trace, struct payload *payload);

/* A chunk's bytes, checked against its hash, and valid until the next chunk is read. NULL, with the error
 * set, if it is missing or damaged. */
const void *trace_chunk(struct trace *trace, struct hash hash, size_t size);

/* Whether the chunk is there as it was stored, by its checksum alone. Sets the error if not. */
bool trace_chunk_intact(struct trace *trace, struct hash hash);

/* Unpacks a payload into a region of the same size at `base`. */
bool trace_unpack(struct trace *trace, const struct payload *payload, const struct region *region,
                  void *base);

/* Unpacks a payload into `out`, replacing what that held. */
bool trace_load(struct trace *trace, const struct payload *payload, struct buffer *out);

/* Writes a copy of the whole trace to `path`, which is empty or made here with mode 0600. */
bool trace_copy(struct trace *trace, const char *path);
