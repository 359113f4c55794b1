/* A hash table from non-zero 64-bit keys to non-NULL pointers. A zeroed struct is an empty table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_slot {
    uint64_t key;
    void *value;
};

struct table {
    struct table_slot *slots;
    size_t count, capacity;
};

void *table_get(const struct table *table, uint64_t key);

/* Replaces any earlier value. False for key 0 and when out of memory. */
bool table_put(struct table *table, uint64_t key, void *value);

/* Puts `size` zeroed bytes from calloc under a key that is not yet there. Returns them, or NULL. */
void *table_add(struct table *table, uint64_t key, size_t size);

/* Returns the value that was there, or NULL. */
void *table_remove(struct table *table, uint64_t key);

/* Returns each value in turn, then NULL. `*cursor` starts at 0, and the table must not change meanwhile. */
void *table_next(const struct table *table, size_t *cursor);

/* Empties the table, passing each value to `release` if that is not NULL. */
void table_free(struct table *table, void (*release)(void *));
