/* Growable bytes or text. A zeroed struct is an empty buffer. Out of memory sets `failed` and drops the
 * addition, so that callers check once, at the end. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct buffer {
    char *data; /* followed by a NUL once anything was appended */
    size_t size, capacity;
    bool failed;
};

/* The slow path of buffer_reserve(). */
void *buffer_grow(struct buffer *buffer, size_t more);

/* Makes room for `more` bytes after the end and returns that room, or NULL. The size stays. */
static inline void *buffer_reserve(struct buffer *buffer, size_t more) {
    return more < buffer->capacity - buffer->size ? buffer->data + buffer->size : buffer_grow(buffer, more);
}

/* Grows the buffer by `more` zeroed bytes and returns them, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t more);

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    char *room = buffer_reserve(buffer, size);
    if (room && size) {
        memcpy(room, bytes, size);
        room[size] = 0;
        buffer->size += size;
    }
}

void buffer_puts(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

/* Appends what is left to read of an open file, up to `most` bytes. False, with errno set, on failure. */
bool buffer_read(struct buffer *buffer, int fd, size_t most);

/* The same for all of a named file. */
bool buffer_read_file(struct buffer *buffer, const char *path);

/* Valid until the buffer changes. Never NULL. */
const char *buffer_text(const struct buffer *buffer);

void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A buffer as an array of one type. */
#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))
#define BUFFER_EACH(type, item, buffer)                         \
    for (__typeof__(type) *(item) = BUFFER_ITEMS(buffer, type); \
         (item) && (item) < BUFFER_ITEMS(buffer, type) + BUFFER_COUNT(buffer, type); (item)++)
