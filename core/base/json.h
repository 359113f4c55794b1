/* Writes JSON, item by item. Each function adds a member to the open object, or with a NULL key an item to
 * the open array. Commas come by themselves, from what the text ends in. The result may stand in an HTML
 * script element. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"

struct json {
    struct buffer *out;
    bool spaced; /* with a space after each comma and colon, for people */
};

static inline struct json json_compact(struct buffer *out) {
    return (struct json){out, false};
}

/* Starts an item, whose value the caller appends as JSON. */
void json_item(struct json json, const char *key);

/* `bracket` is '{' or '[', and then its counterpart. */
void json_open(struct json json, const char *key, char bracket);
void json_close(struct json json, char bracket);

/* NULL, and a real number that is not finite, become null. */
void json_text(struct json json, const char *key, const char *text);
void json_bytes(struct json json, const char *key, const char *bytes, size_t size);
void json_number(struct json json, const char *key, uint64_t number);
void json_optional(struct json json, const char *key, bool is_known, uint64_t number);
void json_signed(struct json json, const char *key, int64_t number);
void json_real(struct json json, const char *key, double number);
void json_bool(struct json json, const char *key, bool value);
void json_null(struct json json, const char *key);

/* A string in quotes, by itself. Bytes that are not UTF-8 are taken as Latin-1. */
void json_quote(struct buffer *out, const char *bytes, size_t size);
