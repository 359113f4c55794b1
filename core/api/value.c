#include "core/api/value.h"

#include <stdlib.h>

enum { TAG_BITS = 3, VARINT_MAX = 10 };

char *value_strdup(const struct value *value) {
    return strndup(value_size(value) ? value->bytes : "", value_size(value));
}

bool value_property(const struct value *properties, uint64_t key, uint64_t *found) {
    for (size_t i = 0; i + 1 < value_items(properties); i += 2) {
        if (properties->list[i] == key) {
            *found = properties->list[i + 1];
            return true;
        }
    }
    return false;
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *at++ = number | 0x80;
    *at++ = number;
    return at;
}

void values_encode(struct buffer *out, const struct value *values, size_t count) {
    size_t most = count * 2 * VARINT_MAX;
    for (size_t i = 0; i < count; i++)
        most += (size_t)values[i].count * (values[i].tag == VALUE_LIST ? VARINT_MAX : 1);
    uint8_t *start = buffer_reserve(out, most), *at = start;
    if (!start)
        return;
    for (const struct value *value = values; value < values + count; value++) {
        at = put_varint(at, (uint64_t)value->count << TAG_BITS | value->tag);
        if (value->tag == VALUE_NUMBER)
            at = put_varint(at, value->number);
        else if (value->tag == VALUE_LIST)
            for (size_t i = 0; i < value->count; i++)
                at = put_varint(at, value->list[i]);
        else if (value->count)
            at = mempcpy(at, value->bytes, value->count);
    }
    out->size += at - start;
}

static inline bool get_varint(const uint8_t **at, const uint8_t *end, uint64_t *number) {
    *number = 0;
    for (int shift = 0; shift < 64 && *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool decode_list(const uint8_t **at, const uint8_t *end, struct value *value, struct buffer *lists) {
    uint64_t *items = buffer_reserve(lists, value->count * sizeof *items);
    if (!items)
        return false;
    value->number = lists->size; /* an offset, until the buffer has stopped moving */
    lists->size += value->count * sizeof *items;
    for (size_t i = 0; i < value->count; i++)
        if (!get_varint(at, end, &items[i]))
            return false;
    return true;
}

static bool decode_one(const uint8_t **at, const uint8_t *end, struct value *value, struct buffer *lists) {
    uint64_t head;
    if (!get_varint(at, end, &head))
        return false;
    uint64_t tag = head & ((1 << TAG_BITS) - 1), count = head >> TAG_BITS;
    if (tag > VALUE_BYTES || count > (size_t)(end - *at) || count > VALUE_MAX_COUNT ||
        (count && tag < VALUE_LIST))
        return false;
    *value = (struct value){.tag = tag, .count = count};
    if (tag == VALUE_NUMBER)
        return get_varint(at, end, &value->number);
    if (tag == VALUE_LIST)
        return decode_list(at, end, value, lists);
    if (tag == VALUE_BYTES)
        value->bytes = (const char *)*at;
    *at += count;
    return true;
}

bool values_decode(const void *input, size_t size, struct value *values, size_t count, struct buffer *lists) {
    const uint8_t *at = size ? input : (const void *)"", *end = at + size;
    size_t done = 0;
    bool valid = true;
    lists->size = 0;
    while (done < count && at < end && (valid = decode_one(&at, end, &values[done], lists)))
        done++;
    for (size_t i = 0; i < done; i++)
        if (values[i].tag == VALUE_LIST)
            values[i].list = (const uint64_t *)(void *)(lists->data + values[i].number);
    for (; done < count; done++)
        values[done] = VALUE_OF_NULL;
    return valid;
}

void values_append_row(struct buffer *out, const struct value *values, size_t count) {
    size_t start = out->size;
    buffer_extend(out, sizeof(uint32_t));
    values_encode(out, values, count);
    uint32_t size = out->size - start - sizeof size;
    if (!out->failed)
        memcpy(out->data + start, &size, sizeof size);
}

bool values_take_row(struct value *rows, struct value *values, size_t count, struct buffer *lists) {
    uint32_t size;
    if (value_size(rows) < sizeof size)
        return false;
    memcpy(&size, rows->bytes, sizeof size);
    if (size > rows->count - sizeof size ||
        !values_decode(rows->bytes + sizeof size, size, values, count, lists))
        return false;
    *rows = value_bytes(rows->bytes + sizeof size + size, rows->count - sizeof size - size);
    return true;
}
