/* Follows calls and payloads through the model: gives every transfer its verdict, and says which copies did
 * not happen (docs/copies.md). */
#pragma once

#include "core/verdicts.h"

struct copies;

/* `report` gets each copy, and gets it again when later calls change its verdict. Without `has_data`, no
 * payloads are expected. NULL when out of memory. */
struct copies *copies_new(const struct objects *objects, bool has_data,
                          void (*report)(void *context, const struct copy *copy), void *context);
void copies_free(struct copies *copies);

struct whereabouts *copies_model(struct copies *copies);

/* A payload may come before or after its call has returned. */
void copies_data(struct copies *copies, const struct data *data, const struct hash *hashes);

/* Takes NOTE_HOST_HELD, and ignores other notes. */
void copies_note(struct copies *copies, enum note note, const struct value *values);

/* Takes each call that returned: after `objects` if it creates memory, else before.
 * `alone`: no other thread was in a command meanwhile. */
void copies_call(struct copies *copies, const struct call *call, bool alone);

/* For the objects' on_destroy. */
void copies_destroyed(struct copies *copies, const struct memory *memory, uint64_t call);

/* What a launch that is about to be applied finds in one object. */
struct skipped {
    enum change state;
    bool resident, kept_on_device;
};
struct skipped copies_skipped(struct copies *copies, const struct use *use);

/* argument 'in' (access: read), buffer 2 (state: changed on the device) */
void copies_print_use(struct buffer *out, const struct use *use, enum change state);

/* For an upload that is about to be enqueued: sets `same[i]` for each chunk that provably changes nothing,
 * and returns the bytes in those. `reason` gets the proof. */
uint64_t copies_prove_unchanged(struct copies *copies, const struct call *call, const struct region *region,
                                const struct hash *hashes, bool *same, struct buffer *reason);
