/* The copies that did not happen, and the proof that one need not. */
#pragma once

#include "core/model/contents.h"

/* What a launch that is about to be applied finds in one object. */
struct skipped {
    enum change state;
    bool resident, kept_on_device;
};
struct skipped skipped_copies_find(struct contents *model, const struct memory *memory);

/* argument 'in' (access: read), buffer 2 (state: changed on the device) */
void skipped_copies_print(struct buffer *out, const struct effect *effect, enum change state);

/* For an upload that is about to be enqueued: sets `same[i]` for each chunk that provably changes nothing,
 * and returns the bytes in those. `reason` gets the proof. */
uint64_t skipped_copies_prove(struct contents *model, const struct call *call, const struct effect *written,
                              const struct hash *hashes, bool *same, struct buffer *reason);
