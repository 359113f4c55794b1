/* Commands that have not been seen to end, with what must happen when they do. */
#pragma once

#include "replay/player.h"

struct flight {
    struct timed_command command; /* its event and call, at least */
    struct live *timed;           /* the device, if the command's timing is wanted */
    void *owned;                  /* host memory to free */
    cl_mem mapped;                /* kept alive until the result is taken */
    bool marked;                  /* see flights_mark_unread() */
    bool lacks_input;             /* the trace does not have the bytes that it uploads */

    /* If `result.call` is not 0, the region at `base` is then stored as that result. */
    struct data result;
    struct region region;
    const void *base;
    struct buffer recorded; /* the recording's hashes: chunks that it has are not stored again */
};

/* Retains the event. */
void flights_add(struct player *player, const struct flight *flight);

/* Sets a flight up to give the counterpart of a recorded payload. */
void flights_expect(struct flight *flight, const struct payload *recorded, const struct region *region,
                    const void *base);

/* Fills the memory of a read that a failed user event may cancel. Some drivers call such a read complete, and
 * only its memory shows that it never happened. */
void flights_mark_unread(struct flight *flight);

/* Stores a flight's result now; the flight was never added. */
void flights_store(struct player *player, struct flight *flight);

/* Deals with those that have ended. */
void flights_poll(struct player *player);

/* Waits for those of one call, or of every call for 0, and deals with them. */
void flights_land(struct player *player, uint64_t call);
