/* The one model of where bytes are: what each object is known to hold as commands are enqueued, and how sure
 * that is. Aliases share the state of the object that owns their bytes. */
#pragma once

#include "core/contents.h"
#include "core/objects.h"

enum change { CHANGE_NONE, CHANGE_HOST, CHANGE_DEVICE };

/* The state of an object that owns its bytes. */
struct place {
    struct contents contents;
    uint64_t context;
    uint64_t version;    /* the last call that could change it */
    uint64_t assumed_at; /* the last launch that has it as a `const` argument */
    enum change changed; /* by whom, last */
    bool uploaded;       /* since a launch last used it */
    bool unread;         /* a launch's output has not been read back */
    struct buffer fresh; /* struct upload: those that nothing could have read yet */

    uint64_t writer_queue, writer_call; /* the last command that could write it */
    uint64_t tangled_at; /* the last call that could write it in no set order with an earlier one */
};

struct upload {
    uint64_t call, memory, offset, span, size; /* the offset is in the owner */
};

/* A zeroed struct with `objects` set is empty. */
struct whereabouts {
    const struct objects *objects;
    struct table places, queues;
    uint64_t busy_queues,
        idle_at; /* `idle_at`: the last call after which every queue was known to be empty */
    uint64_t unset_user_events;
    bool distrusted; /* something ran that the model cannot follow */
    struct buffer pieces;
};

/* NULL if the memory is not live. */
struct place *whereabouts_place(struct whereabouts *model, uint64_t memory);

/* "buffer 7" */
struct text_short whereabouts_name(const struct whereabouts *model, uint64_t memory);

/* Follows what a successful call tells of the queues. Call it after the call's effects on memory. */
void whereabouts_follow_queues(struct whereabouts *model, const struct call *call);

/* Whether every earlier command that could write the place is sure to end before one enqueued on `queue`. */
bool whereabouts_settled(const struct whereabouts *model, const struct place *place, uint64_t queue);

/* Notes that the call could write the region, whose contents become unknown unless `keep`. */
void whereabouts_write(struct whereabouts *model, const struct call *call, const struct region *region,
                       bool keep);

/* Cuts a payload that fills the region into the extents that it is known by: its chunks, or one for a strided
 * region. Valid until the next use. `hashes` may be NULL, for the ranges alone. */
struct extent *whereabouts_cut(struct whereabouts *model, const struct region *region,
                               const struct hash *hashes, size_t *count);

/* The extent that shows the place to hold this piece already, or NULL. */
const struct extent *whereabouts_holds(const struct place *place, const struct extent *piece);

/* Records that the region holds a payload. Pieces that it was known to hold keep the call that brought them.
 * Nothing is ever known of fine-grained memory, which the host changes with no call. */
void whereabouts_learn(struct whereabouts *model, const struct region *region, const struct hash *hashes,
                       uint64_t call, bool proven);

void whereabouts_forget(struct whereabouts *model, uint64_t memory);
void whereabouts_free(struct whereabouts *model);
