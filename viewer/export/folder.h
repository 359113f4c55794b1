/* Writes the files of an export that is a folder. Errors are sticky: after the first, nothing is written. */
#pragma once

#include "schema/sources.h"
#include "schema/trace.h"

#include <stdio.h>

struct folder {
    const char *path;
    struct trace *trace;
    struct error *error;
};

/* A file in the folder as a stream, or NULL. Closing takes NULL, and sets the error if any write failed. */
FILE *folder_open(const struct folder *folder, const char *name);
void folder_close(const struct folder *folder, FILE *stream);

void folder_put(const struct folder *folder, const char *name, const void *bytes, size_t size);
void folder_put_sources(const struct folder *folder, const struct sources *sources);

/* Appends a payload's bytes to a stream, which may be NULL, one chunk at a time. */
void folder_put_payload(const struct folder *folder, FILE *stream, const struct payload *payload);

/* Appends the first 40 bytes of a name from a trace, with '_' for all but ASCII letters and digits. The
 * result may stand in a file name, a comment or, after a letter, an identifier. */
void folder_word(struct buffer *out, const char *name);
