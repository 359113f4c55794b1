/* Judges transfers by what the model knows of the device, and by what the host is known to have had
 * (docs/copy-rules.md). */
#pragma once

#include "core/model/contents.h"

enum direction { TO_DEVICE, FROM_DEVICE, ON_DEVICE };

enum waste {
    WASTE_UNKNOWN, /* the trace has no contents */
    WASTE_REDUNDANT,
    WASTE_ROUND_TRIP,
    WASTE_DUPLICATE,
    WASTE_PARTLY_REDUNDANT,
    WASTE_UNUSED,
    WASTE_NONE
};

struct copy {
    uint64_t call, memory, bytes, wasted;
    enum direction direction;
    enum waste waste;
    const char *reason;
};

const char *direction_name(enum direction direction);
const char *waste_name(enum waste waste); /* NULL for WASTE_UNKNOWN */

/* A copy with the bytes that it moves. */
struct movement {
    struct copy copy;
    struct region region;      /* in storage */
    const struct hash *hashes; /* one per chunk */
    uint64_t address;          /* on the host */
    struct hash
        host_held; /* for a read: the hash of the hashes of what it overwrites, or 0 if that is not known */
    bool is_map;
};

/* Payloads are remembered in caches of a fixed size: a collision can only hide waste. */
#define WASTE_SIGHTINGS (1 << 14)

struct sighting {
    struct hash payload;
    uint64_t call, memory, offset;
};

/* Zeroed, with the first three members set, it has seen nothing. */
struct waste_finder {
    struct contents *model;
    void (*report)(void *context, const struct copy *copy);
    void *context;

    struct buffer reason;

    struct sighting read_back[WASTE_SIGHTINGS], on_device[WASTE_SIGHTINGS];
};

/* Each of these reports one copy. Ask before the model learns from it.
 * `current`: nothing has changed the object since the upload was enqueued. */
enum waste waste_upload(struct waste_finder *finder, const struct movement *upload, bool current);
void waste_read_back(struct waste_finder *finder, const struct movement *read);
enum waste waste_device_copy(struct waste_finder *finder, const struct movement *copy, uint64_t source);
void waste_unseen(struct waste_finder *finder, const struct copy *copy, enum waste waste);

/* An upload is watched until something could read it. If it is discarded whole before that, it is reported
 * again, as unused. `how` is "overwritten" or "released". */
void waste_watch(struct waste_finder *finder, const struct movement *upload);
void waste_could_read(struct waste_finder *finder, const struct region *region);
void waste_discarded(struct waste_finder *finder, const struct region *region, const char *how,
                     uint64_t call);

void waste_free(struct waste_finder *finder);
