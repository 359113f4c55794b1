#pragma once

#include "core/model/byte_map.h"
#include "schema/walk.h"

/* Walks a trace in an order in which its commands can have run, and keeps a value for each byte of the live
 * storage. What the values mean is the user's affair. Errors are the trace's. */

struct byte_walk {
    struct walk walk;
    struct schedule schedule;
    const struct turn *turn; /* NULL before the first and after the last */
    struct byte_map bytes;
    struct table storages;        /* by id: whatever else the user keeps of a storage */
    void (*free_storage)(void *); /* for those; free() unless the user sets another */

    /* The rest is private. */
    struct buffer destroyed;
    uint64_t highest;
};

/* The struct must stay where it is until it is ended. */
void byte_walk_start(struct byte_walk *walk, struct trace *trace, size_t value_size);
bool byte_walk_next(struct byte_walk *walk);
void byte_walk_end(struct byte_walk *walk);

/* Stops a walk at chosen calls. A zeroed struct with the first five members set is ready, and walks nothing
 * until it is asked to. */
struct byte_seeker {
    struct trace *trace;
    size_t value_size;
    void (*apply)(void *context, struct byte_walk *walk); /* gets the turn of each call that runs */
    void *context;
    bool as_run; /* see walk_as_run() */

    /* The second looks ahead for the commands that a user event holds, so that the first misses no call. */
    struct byte_walk walks[2];
};

/* Gives a walk at the turn in which the call runs, with all earlier turns applied; or with no turn, if there
 * is no such call. It is fast if calls are asked for in the order in which the walk enters them. */
struct byte_walk *byte_seeker_go(struct byte_seeker *seeker, uint64_t call);
void byte_seeker_end(struct byte_seeker *seeker);
