#include "core/text.h"

#include <stdio.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence of a printable character past ASCII, or 0. */
static size_t sequence_length(const uint8_t *at, size_t left) {
    size_t length = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    if (at[0] < 0xC2 || at[0] > 0xF4 || length > left)
        return 0;
    uint32_t code = at[0] & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    static const uint32_t LOWEST[] = {0, 0, 0xA0, 0x800, 0x10000};
    return code >= LOWEST[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

/* The length of the run of printable characters, other than those in `special`, at the start. */
static size_t printable_run(const uint8_t *bytes, size_t size, const char *special) {
    size_t at = 0, step = 1;
    for (; at < size && step; at += step)
        step = bytes[at] >= 0x80 ? sequence_length(bytes + at, size - at)
                                 : bytes[at] >= ' ' && bytes[at] != 0x7F && !strchr(special, bytes[at]);
    return at;
}

void text_json(struct buffer *out, const char *bytes, size_t size) {
    buffer_puts(out, "\"");
    for (size_t at = 0; at < size; at++) {
        size_t run = printable_run((const uint8_t *)bytes + at, size - at, "\"\\<");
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

void text_plain(struct buffer *out, const char *bytes, size_t size, bool lines) {
    for (size_t at = 0; at < size; at++) {
        size_t run = printable_run((const uint8_t *)bytes + at, size - at, "");
        buffer_append(out, bytes + at, run);
        if ((at += run) == size)
            break;
        if (lines && (bytes[at] == '\n' || bytes[at] == '\t'))
            buffer_append(out, bytes + at, 1);
        else if (!(lines && bytes[at] == '\r' && at + 1 < size && bytes[at + 1] == '\n'))
            buffer_printf(out, "\\x%02x", (uint8_t)bytes[at]);
    }
}

void text_shell(struct buffer *out, const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./";
    const char *quote = *word && !word[strspn(word, PLAIN)] ? "" : "'";
    buffer_puts(out, quote);
    for (; *word; word++)
        buffer_append(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_puts(out, quote);
}

void text_hex(struct buffer *out, const void *bytes, size_t size) {
    char *room = buffer_extend(out, size * 2);
    for (size_t i = 0; room && i < size; i++) {
        room[2 * i] = "0123456789abcdef"[((const uint8_t *)bytes)[i] >> 4];
        room[2 * i + 1] = "0123456789abcdef"[((const uint8_t *)bytes)[i] & 15];
    }
}

void text_number(struct buffer *out, uint64_t number) {
    buffer_printf(out, "%llu", (unsigned long long)number);
}

/* Three significant digits or so, printed as integers: the recorded program may have set a locale. */
static struct text_short scaled(double amount, double step, const char *const *units) {
    while (amount >= step && units[1]) {
        amount /= step;
        units++;
    }
    unsigned long long hundredths =
        amount > 0 && amount < 1e17 ? (unsigned long long)(amount * 100 + 0.5) : 0;
    unsigned long long tenths = (hundredths + 5) / 10;
    struct text_short result;
    if (amount < 10 && hundredths % 10)
        snprintf(result.text, sizeof result.text, "%llu.%02llu %s", hundredths / 100, hundredths % 100,
                 *units);
    else if (amount < 100 && tenths % 10)
        snprintf(result.text, sizeof result.text, "%llu.%llu %s", tenths / 10, tenths % 10, *units);
    else
        snprintf(result.text, sizeof result.text, "%llu %s", (hundredths + 50) / 100, *units);
    return result;
}

struct text_short text_size(uint64_t bytes) {
    return scaled((double)bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct text_short text_duration(double nanoseconds) {
    return scaled(nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}
