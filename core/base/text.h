/* Writes text that came from a program or a trace so that it stays text. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

/* How many bytes at the start are printable UTF-8, with none of the ASCII characters in `special`. */
size_t text_printable(const char *bytes, size_t size, const char *special);

/* For a terminal: control characters and bytes that are not UTF-8 become \xNN. With `lines`, line ends and
 * tabs are kept. */
void text_plain(struct buffer *out, const char *bytes, size_t size, bool lines);

/* One word for a shell, quoted if it needs to be. */
void text_shell(struct buffer *out, const char *word);

void text_hex(struct buffer *out, const void *bytes, size_t size);
void text_number(struct buffer *out, uint64_t number);

/* Short forms for people, returned by value so that they can stand in a printf: "4 MiB", "1.25 ms". */
struct text_short {
    char text[32];
};
struct text_short text_size(uint64_t bytes);
struct text_short text_duration(double nanoseconds);

/* "SIGSEGV", or "signal 40". */
struct text_short text_signal(int number);
