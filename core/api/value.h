/* The self-describing values that calls and notes are made of, and their encoding (docs/format.md). */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>
#include <string.h>

enum value_tag { VALUE_NULL, VALUE_OPAQUE, VALUE_NUMBER, VALUE_LIST, VALUE_BYTES };

struct value {
    uint32_t tag;
    uint32_t count; /* items of a list, or bytes; 0 otherwise */
    union {
        uint64_t number;
        const uint64_t *list;
        const char *bytes; /* not NUL-terminated */
    };
};

/* The most items or bytes in one value. */
#define VALUE_MAX_COUNT (256u << 20)

#define VALUE_OF_NULL ((struct value){.tag = VALUE_NULL})
#define VALUE_OF_OPAQUE ((struct value){.tag = VALUE_OPAQUE})

static inline struct value value_number(uint64_t number) {
    return (struct value){.tag = VALUE_NUMBER, .number = number};
}

static inline struct value value_list(const uint64_t *list, size_t count) {
    return count > VALUE_MAX_COUNT ? VALUE_OF_OPAQUE
                                   : (struct value){.tag = VALUE_LIST, .count = count, .list = list};
}

static inline struct value value_bytes(const void *bytes, size_t size) {
    return size > VALUE_MAX_COUNT ? VALUE_OF_OPAQUE
                                  : (struct value){.tag = VALUE_BYTES, .count = size, .bytes = bytes};
}

static inline struct value value_text(const char *text) {
    return text ? value_bytes(text, strlen(text)) : VALUE_OF_NULL;
}

/* The buffer's bytes, or NULL if it has none. */
static inline struct value value_of_buffer(const struct buffer *buffer) {
    return buffer->size ? value_bytes(buffer->data, buffer->size) : VALUE_OF_NULL;
}

/* An id, or NULL for 0. */
static inline struct value value_id(uint64_t id) {
    return id ? value_number(id) : VALUE_OF_NULL;
}

/* The accessors give 0 for a value of another type, so that damaged input reads as harmless input. */
static inline uint64_t value_as_number(const struct value *value) {
    return value->tag == VALUE_NUMBER ? value->number : 0;
}

static inline size_t value_items(const struct value *value) {
    return value->tag == VALUE_LIST ? value->count : 0;
}

static inline uint64_t value_item(const struct value *value, size_t index) {
    return index < value_items(value) ? value->list[index] : 0;
}

static inline size_t value_size(const struct value *value) {
    return value->tag == VALUE_BYTES ? value->count : 0;
}

/* A NUL-terminated copy from malloc; empty if the value is not bytes. */
char *value_strdup(const struct value *value);

/* Looks a key up in a list of keys and values. */
bool value_property(const struct value *properties, uint64_t key, uint64_t *found);

/* Appends the encoding of `count` values. */
void values_encode(struct buffer *out, const struct value *values, size_t count);

/* Decodes exactly `count` values; those that the input ends before are NULL. Bytes point into the input and
 * lists into `lists`, whose earlier contents are lost. False if the input is malformed. */
bool values_decode(const void *input, size_t size, struct value *values, size_t count, struct buffer *lists);

/* A sequence of rows, each of which is its length and then its values. */
void values_append_row(struct buffer *out, const struct value *values, size_t count);
#define VALUES_ROW(out, ...)                                    \
    values_append_row(out, (const struct value[]){__VA_ARGS__}, \
                      sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value))

/* Decodes the first row of `rows`, and takes it off. False at the end, and at a malformed row, which stays.
 */
bool values_take_row(struct value *rows, struct value *values, size_t count, struct buffer *lists);
