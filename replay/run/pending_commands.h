/* Commands that have not been seen to end, with what must happen when they do. */
#pragma once

#include "replay/run/player.h"

struct pending_command {
    struct timed_command command; /* its event and call, at least */
    struct live *timed;           /* the device, if the command's timing is wanted */
    void *owned;                  /* host memory to free */
    cl_mem mapped;                /* kept alive until the result is taken */
    bool marked;                  /* see pending_commands_mark_unread() */
    bool lacks_input;             /* the trace does not have the bytes that it uploads */

    /* If `result.call` is not 0, the region at `base` is then stored as that result. */
    struct data result;
    struct region region;
    const void *base;
    struct buffer recorded; /* the recording's hashes: chunks that it has are not stored again */
};

/* Retains the event. */
void pending_commands_add(struct player *player, const struct pending_command *command);

/* Adds an event under the current call, with nothing to do when it ends. */
void pending_commands_track(struct player *player, cl_event event);

/* Sets a command up to give the counterpart of a recorded payload. */
void pending_commands_expect(struct pending_command *command, const struct payload *recorded,
                             const struct region *region, const void *base);

/* Fills the memory of a read that a failed user event may cancel. Some drivers call such a read complete, and
 * only its memory shows that it never happened. */
void pending_commands_mark_unread(struct pending_command *command);

/* Stores a command's result now; the command was never added. */
void pending_commands_store(struct player *player, struct pending_command *command);

/* Deals with those that have ended. */
void pending_commands_poll(struct player *player);

/* Waits for those of one call, or of every call for 0, and deals with them. */
void pending_commands_wait(struct player *player, uint64_t call);
