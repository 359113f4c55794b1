/* What memory is known to hold as commands are enqueued, by the hashes of its chunks, and how sure that is.
 * Anything else is unknown, so forgetting is always safe. All regions are in storage (effects.h). */
#pragma once

#include "core/model/byte_map.h"
#include "core/model/effects.h"
#include "core/model/order.h"

struct extent {
    uint64_t offset, size;
    struct hash hash;
    uint64_t call; /* that put or found these bytes there */
    bool proven;   /* no order in which the commands could have run leaves other bytes there */
};

enum change { CHANGE_NONE, CHANGE_HOST, CHANGE_DEVICE };

/* The state of an object that owns its bytes. */
struct place {
    uint64_t version;     /* the last call that could change it */
    struct moment writer; /* of that call */
    uint64_t assumed_at;  /* the last launch that has it as a `const` argument */
    uint64_t tangled_at;  /* the last call that could write it in no known order with another */
    uint64_t held_at;     /* the last such call that was held by a user event */
    enum change changed;  /* by whom, last */
    bool uploaded;        /* since a launch last used it */
    bool unread;          /* a launch's output has not been read back */
    struct buffer fresh;  /* for waste.c: the uploads that nothing could have read yet */
};

struct contents {
    const struct objects *objects;
    struct order order;
    struct byte_map extents;
    struct table places;
    bool distrusted; /* something ran that the model cannot follow */
    struct buffer pieces;
};

void contents_start(struct contents *model, const struct objects *objects);
void contents_free(struct contents *model);

/* The place of an object's storage. NULL if the object is not live. */
struct place *contents_place(struct contents *model, uint64_t memory);

/* Whether every earlier command that could write the place is sure to end before one, given the answer for
 * the last of them. */
bool contents_settled(const struct contents *model, const struct place *place,
                      enum order_answer after_writer);

/* Whether a command that a user event holds may yet write the place, at any time. */
static inline bool contents_awaits_write(const struct contents *model, const struct place *place) {
    return place->held_at && place->held_at >= model->order.free_at;
}

/* Notes that the order's last call could write the region, whose contents become unknown unless `keep`. */
void contents_write(struct contents *model, uint64_t call, const struct region *region, bool keep);

/* Cuts a payload that fills the region into the extents that it is known by: its chunks, or one for a strided
 * region. Valid until the next use. `hashes` may be NULL, for the ranges alone. */
struct extent *contents_cut(struct contents *model, const struct region *region, const struct hash *hashes,
                            size_t *count);

/* The extent with exactly the range of `piece`, or NULL. Valid until the contents change. */
const struct extent *contents_find(const struct contents *model, uint64_t storage,
                                   const struct extent *piece);

/* The same, if it also has the piece's hash. */
const struct extent *contents_holds(const struct contents *model, uint64_t storage,
                                    const struct extent *piece);

/* Whether anything is known of the region's span. */
bool contents_touch(const struct contents *model, const struct region *region);

void contents_put(struct contents *model, uint64_t storage, const struct extent *extent);

/* Records that the region holds a payload. Pieces that it was known to hold keep the call that brought them.
 * Nothing is ever known of fine-grained memory, which the host changes with no call. */
void contents_learn(struct contents *model, const struct region *region, const struct hash *hashes,
                    uint64_t call, bool proven);

void contents_forget(struct contents *model, uint64_t storage);
