/* Follows one trace from launch to launch, and knows where each byte came from: from the host, a fill, or the
 * n-th launch. So two traces can be compared even where neither has a launch's input. Errors are the trace's.
 */
#pragma once

#include "analysis/byte_walk.h"
#include "schema/call_payloads.h"

enum provenance_kind { FROM_UNKNOWN, FROM_NOTHING, FROM_PAYLOAD, FROM_PATTERN, FROM_LAUNCH };

/* The value of a byte, which is counted from its span's origin. */
struct provenance {
    enum provenance_kind kind;
    uint64_t call;                  /* that put it there: a transfer or a launch */
    uint64_t launches;              /* that had run before that call */
    uint64_t role, index;           /* of that call's payload; `index` is also a launch's argument */
    uint64_t pattern, pattern_size; /* within `patterns` */
    uint64_t shows;                 /* for a payload in `seen`: the launch whose output it is */
};

/* What a launch left in an argument, as one key for both traces. */
static inline uint64_t provenance_output(const struct provenance *provenance) {
    return (provenance->launches + 1) << 20 | (provenance->index & 0xFFFFF);
}

/* Bytes of a launch's output that a read or a snapshot has just shown. */
struct sighting_of_output {
    struct provenance output;
    struct span span; /* within that output; its value is the payload */
};

struct provenance_walk {
    struct byte_walk walk;
    uint64_t launches;    /* that have run */
    struct byte_map seen; /* by provenance_output(): the payloads that show it */
    struct buffer patterns;
    void (*on_sight)(void *context, struct provenance_walk *walk, const struct sighting_of_output *sighting);
    void *context;
    /* The rest is private. */
    struct call_payloads payloads;
};

/* The struct must stay where it is. */
void provenance_start(struct provenance_walk *walk, struct trace *trace);

/* Moves to just before the next launch runs, and gives its turn. NULL at the end. */
const struct turn *provenance_next_launch(struct provenance_walk *walk);

void provenance_end(struct provenance_walk *walk);
