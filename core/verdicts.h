/* Judges transfers by what the model knows of the device, and by what the host is known to have had
 * (docs/copies.md). */
#pragma once

#include "core/whereabouts.h"

enum direction { TO_DEVICE, FROM_DEVICE, ON_DEVICE };

enum verdict {
    VERDICT_UNKNOWN, /* the trace has no contents */
    VERDICT_REDUNDANT,
    VERDICT_ROUND_TRIP,
    VERDICT_DUPLICATE,
    VERDICT_PARTLY_REDUNDANT,
    VERDICT_UNUSED,
    VERDICT_NEEDED
};

struct copy {
    uint64_t call, memory, bytes, wasted;
    enum direction direction;
    enum verdict verdict;
    const char *reason;
};

const char *direction_name(enum direction direction);
const char *verdict_name(enum verdict verdict); /* NULL for VERDICT_UNKNOWN */

/* A copy with the bytes that it moves. */
struct movement {
    struct copy copy;
    struct region region;      /* in `copy.memory` */
    const struct hash *hashes; /* one per chunk */
    uint64_t address;          /* on the host */
    struct hash
        host_held; /* for a read: the hash of the hashes of what it overwrites, or 0 if that is not known */
    bool is_map;
};

/* Payloads are remembered in caches of a fixed size: a collision can only hide waste. */
#define VERDICTS_SIGHTINGS (1 << 14)

struct sighting {
    struct hash payload;
    uint64_t call, memory, offset;
};

/* Zeroed, with the first three members set, it has seen nothing. */
struct verdicts {
    struct whereabouts *model;
    void (*report)(void *context, const struct copy *copy);
    void *context;

    struct buffer reason;
    struct contents host; /* by address */
    struct sighting read_back[VERDICTS_SIGHTINGS], on_device[VERDICTS_SIGHTINGS];
};

/* Each of these reports one copy. Ask before the model learns from it.
 * `current`: nothing has changed the object since the upload was enqueued. */
enum verdict verdicts_upload(struct verdicts *verdicts, const struct movement *upload, bool current);
void verdicts_read_back(struct verdicts *verdicts, const struct movement *read);
enum verdict verdicts_device_copy(struct verdicts *verdicts, const struct movement *copy, uint64_t source);
void verdicts_unseen(struct verdicts *verdicts, const struct copy *copy, enum verdict verdict);

/* An upload is watched until something could read it. If it is discarded whole before that, it is reported
 * again, as unused. `how` is "overwritten" or "released". */
void verdicts_watch(struct verdicts *verdicts, const struct movement *upload);
void verdicts_could_read(struct verdicts *verdicts, const struct region *region);
void verdicts_discarded(struct verdicts *verdicts, const struct region *region, const char *how,
                        uint64_t call);

void verdicts_free(struct verdicts *verdicts);
