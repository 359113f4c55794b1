/* Follows calls and payloads through the model: judges whether each transfer was wasted (docs/copy-rules.md).
 */
#pragma once

#include "core/model/waste.h"

struct copies;

/* `report` gets each copy, and gets it again when later calls show it to be wasted. Without `has_data`, no
 * payloads are expected. NULL when out of memory. */
struct copies *copies_new(const struct objects *objects, bool has_data,
                          void (*report)(void *context, const struct copy *copy), void *context);
void copies_free(struct copies *copies);

struct contents *copies_model(struct copies *copies);

/* A payload may come before or after its call has returned. */
void copies_data(struct copies *copies, const struct data *data, const struct hash *hashes);

/* Takes NOTE_HOST_HELD, and ignores other notes. */
void copies_note(struct copies *copies, enum note note, const struct value *values);

/* Takes each call that returned: after `objects` if it creates memory, else before. `overlap` is as for
 * order_add(). `alone`: no other thread was in a command meanwhile. */
void copies_call(struct copies *copies, const struct call *call, uint64_t overlap, bool alone);

/* For the objects' on_destroy. */
void copies_destroyed(struct copies *copies, const struct memory *memory, uint64_t call);
