#include "core/base/table.h"

#include <stdlib.h>

static size_t home_of(const struct table *table, uint64_t key) {
    return (key * 0x9E3779B97F4A7C15u >> 32) & (table->capacity - 1);
}

/* The slot that holds the key, or the empty one where it belongs. */
static size_t slot_of(const struct table *table, uint64_t key) {
    size_t at = home_of(table, key);
    while (table->slots[at].key && table->slots[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return at;
}

void *table_get(const struct table *table, uint64_t key) {
    return table->count ? table->slots[slot_of(table, key)].value : NULL;
}

static bool grow(struct table *table) {
    struct table bigger = {.count = table->count, .capacity = table->capacity ? table->capacity * 2 : 16};
    if (!(bigger.slots = calloc(bigger.capacity, sizeof *bigger.slots)))
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].key)
            bigger.slots[slot_of(&bigger, table->slots[i].key)] = table->slots[i];
    free(table->slots);
    *table = bigger;
    return true;
}

bool table_put(struct table *table, uint64_t key, void *value) {
    if (!key || (table->count * 2 >= table->capacity && !grow(table)))
        return false;
    struct table_slot *slot = &table->slots[slot_of(table, key)];
    table->count += !slot->key;
    *slot = (struct table_slot){key, value};
    return true;
}

void *table_add(struct table *table, uint64_t key, size_t size) {
    void *value = table_get(table, key) ? NULL : calloc(1, size);
    if (value && !table_put(table, key, value)) {
        free(value);
        return NULL;
    }
    return value;
}

void *table_remove(struct table *table, uint64_t key) {
    void *value = table_get(table, key);
    if (!value)
        return NULL;
    size_t mask = table->capacity - 1, hole = slot_of(table, key);
    /* Moves back each later entry whose search would pass through the hole. */
    for (size_t at = (hole + 1) & mask; table->slots[at].key; at = (at + 1) & mask) {
        if (((at - home_of(table, table->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole] = (struct table_slot){0};
    table->count--;
    return value;
}

void *table_next(const struct table *table, size_t *cursor) {
    while (*cursor < table->capacity)
        if (table->slots[(*cursor)++].key)
            return table->slots[*cursor - 1].value;
    return NULL;
}

void table_free(struct table *table, void (*release)(void *)) {
    void *value;
    for (size_t cursor = 0; release && (value = table_next(table, &cursor));)
        release(value);
    free(table->slots);
    *table = (struct table){0};
}
