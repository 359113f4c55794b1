/* Bytes that can only be taken once a command has ended: the result of a non-blocking read or map, say. They
 * must be taken before the program can learn that it has ended, so every route to that news calls
 * pending_reads_settle() first. Any thread may call. */
#pragma once

#include "core/api/record.h"
#include "core/model/region.h"
#include "layer/capture/invocation.h"

struct pending_read {
    cl_event event;
    struct data data; /* with a call of 0, nothing is taken */
    struct region region;
    const char *base;
    bool private; /* `base` is the layer's own, from malloc, and is freed afterwards */

    struct object
        *allocation; /* if set, the region is this fine-grained allocation, which the command may write */
    void (*ended)(const struct pending_read *pending); /* if set, nothing is taken: this is called instead */
    void *context;
};

/* Holds the event, which the caller may release. It is of a command on the call's queue, and a call adds its
 * commands in the order in which they were enqueued. */
void pending_reads_add(const struct invocation *invocation, const struct pending_read *pending);

/* Takes what is ready. When it returns, no thread is still reading the memory of a command that had ended. */
void pending_reads_settle(void);

/* The same from a thread that may not be inside the layer. */
void pending_reads_settle_from_outside(void);

/* In an early callback, where pending_reads_settle() does nothing: takes what must have ended for this
 * event's command to be running, and with `ended` its own too. Calls no driver. `event` may be NULL. */
void pending_reads_take_implied(const struct object *event, bool ended);

/* Whether a command that has not ended is to write any of the program's memory in this region. */
bool pending_reads_writes(const struct region *region, const void *base);

/* Copies one whose memory overlaps the region to `out`, and holds its event for the caller to let go. Each is
 * given once. False if there is none. */
bool pending_reads_next_contested(const struct region *region, const void *base, struct pending_read *out);

/* Gives up the one of this call, which has this region. Returns whether there was one. */
bool pending_reads_cancel(uint64_t call, const struct region *region, const void *base);

/* Whether any command that may write the allocation has begun to run. */
bool pending_reads_started(const struct object *allocation);

bool pending_reads_any(void);

void pending_reads_forget(void);
