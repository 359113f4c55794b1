/* Gives equal keys one id, as far as a cache of a fixed size remembers them. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/hash.h"

struct interned {
    struct hash key;
    uint64_t id;
};

/* Large: not for the stack. A zeroed struct is empty. */
struct interner {
    struct buffer key; /* the caller appends each key here */
    struct interned remembered[1 << 16];
};

/* The slot for the key that was just built, which is cleared. The caller sets its id if that is 0. */
static inline struct interned *interner_find(struct interner *interner) {
    struct hash key = hash_bytes(interner->key.data, interner->key.size);
    struct interned *slot = &interner->remembered[key.low % COUNT_OF(interner->remembered)];
    if (!hash_equal(slot->key, key))
        *slot = (struct interned){key, 0};
    interner->key.size = 0;
    return slot;
}
