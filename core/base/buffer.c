#include "core/base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

void *buffer_grow(struct buffer *buffer, size_t more) {
    size_t capacity = buffer->size + more + buffer->capacity / 2 + 64;
    char *data = more < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    data[buffer->size] = 0;
    return data + buffer->size;
}

void *buffer_extend(struct buffer *buffer, size_t more) {
    char *room = buffer_reserve(buffer, more);
    if (room) {
        memset(room, 0, more + 1);
        buffer->size += more;
    }
    return room;
}

void buffer_puts(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) {
    char *room = buffer_reserve(buffer, 128);
    if (!room)
        return;
    va_list again;
    va_copy(again, arguments);
    size_t available = buffer->capacity - buffer->size;
    int size = vsnprintf(room, available, format, arguments);
    if (size >= 0 && (size_t)size >= available && (room = buffer_reserve(buffer, size)))
        vsnprintf(room, size + 1, format, again);
    if (size >= 0 && room)
        buffer->size += size;
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

void buffer_clear(struct buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
    if (buffer->data)
        buffer->data[0] = 0;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool buffer_read(struct buffer *buffer, int fd, size_t most) {
    enum { STEP = 1 << 16 };
    for (ssize_t size = 1; size && most; most -= size) {
        char *room = buffer_reserve(buffer, MIN(most, STEP));
        if (!room || (size = read(fd, room, MIN(most, STEP))) < 0)
            return false;
        buffer->data[buffer->size += size] = 0;
    }
    return true;
}

bool buffer_read_file(struct buffer *buffer, const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool whole = buffer_read(buffer, fd, SIZE_MAX);
    int cause = errno;
    close(fd);
    errno = cause;
    return whole;
}
