#include "core/base/message.h"

#include "core/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print(const char *format, va_list arguments) {
    struct buffer raw = {0}, safe = {0};
    buffer_vprintf(&raw, format, arguments);
    text_plain(&safe, raw.data, raw.size, true);
    fflush(stdout);
    fprintf(stderr, "cltape: %s\n", raw.failed || safe.failed ? "out of memory" : buffer_text(&safe));
    buffer_free(&raw);
    buffer_free(&safe);
}

void message_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
}

int message_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void message_out_of_memory(void) {
    exit(message_fail("out of memory"));
}

void *message_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        message_out_of_memory();
    return memory;
}

char *message_copy(const char *text) {
    return text ? memcpy(message_allocate(strlen(text) + 1), text, strlen(text)) : NULL;
}

uint64_t message_require_number(const char *option, const char *text, uint64_t lowest) {
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < 0 || (uint64_t)number < lowest)
        exit(message_fail("%s needs a whole number of %" PRIu64 " or more, not '%s'", option, lowest, text));
    return number;
}

double message_require_seconds(const char *option, const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0) || !isfinite(seconds))
        exit(message_fail("%s needs a number of seconds above 0, not '%s'", option, text));
    return seconds;
}

struct call_range message_require_range(const char *option, const char *text) {
    const char *dots = strstr(text, ".."), *last = dots ? dots + 2 : text;
    if (text[strspn(text, "0123456789.")] || (!dots && strchr(text, '.')))
        exit(message_fail("%s needs a number or a range A..B, such as 5..9, not '%s'", option, text));
    char *first = strndupa(text, dots ? (size_t)(dots - text) : strlen(text));
    struct call_range range = {dots == text ? 0 : message_require_number(option, first, 0), UINT64_MAX};
    if (*last)
        range.last = message_require_number(option, last, range.first);
    return range;
}
