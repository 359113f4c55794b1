#include "core/base/json.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"

void json_quote(struct buffer *out, const char *bytes, size_t size) {
    buffer_puts(out, "\"");
    for (size_t at = 0; at < size; at++) {
        size_t run = text_printable(bytes + at, size - at, "\"\\<");
        buffer_append(out, bytes + at, run);
        if ((at += run) == size)
            break;
        /* A control character past ASCII is one character in UTF-8, not two in Latin-1. */
        at += (uint8_t)bytes[at] == 0xC2 && at + 1 < size && ((uint8_t)bytes[at + 1] & 0xE0) == 0x80;
        if (bytes[at] == '"' || bytes[at] == '\\' || bytes[at] == '\n')
            buffer_printf(out, "\\%c", bytes[at] == '\n' ? 'n' : bytes[at]);
        else
            buffer_printf(out, "\\u%04x", (uint8_t)bytes[at]);
    }
    buffer_puts(out, "\"");
}

void json_item(struct json json, const char *key) {
    if (json.out->size && !strchr("[{ \n", json.out->data[json.out->size - 1]))
        buffer_puts(json.out, json.spaced ? ", " : ",");
    if (key) {
        json_quote(json.out, key, strlen(key));
        buffer_puts(json.out, json.spaced ? ": " : ":");
    }
}

void json_open(struct json json, const char *key, char bracket) {
    json_item(json, key);
    buffer_append(json.out, &bracket, 1);
}

void json_close(struct json json, char bracket) {
    buffer_append(json.out, &bracket, 1);
}

void json_null(struct json json, const char *key) {
    json_item(json, key);
    buffer_puts(json.out, "null");
}

void json_bytes(struct json json, const char *key, const char *bytes, size_t size) {
    json_item(json, key);
    json_quote(json.out, bytes, size);
}

void json_text(struct json json, const char *key, const char *text) {
    if (text)
        json_bytes(json, key, text, strlen(text));
    else
        json_null(json, key);
}

void json_number(struct json json, const char *key, uint64_t number) {
    json_item(json, key);
    text_number(json.out, number);
}

void json_optional(struct json json, const char *key, bool is_known, uint64_t number) {
    if (is_known)
        json_number(json, key, number);
    else
        json_null(json, key);
}

void json_signed(struct json json, const char *key, int64_t number) {
    json_item(json, key);
    buffer_printf(json.out, "%" PRId64, number);
}

void json_real(struct json json, const char *key, double number) {
    json_item(json, key);
    buffer_printf(json.out, isfinite(number) ? "%.15g" : "null", number);
}

void json_bool(struct json json, const char *key, bool value) {
    json_item(json, key);
    buffer_puts(json.out, value ? "true" : "false");
}
