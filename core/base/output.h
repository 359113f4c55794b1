/* An output file or folder that appears whole or not at all, whatever ends the process. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"

enum output_kind { OUTPUT_FILE, OUTPUT_FOLDER, OUTPUT_TRACE };

struct output {
    const char *path;
    enum output_kind kind;
    bool force;
    char *draft;        /* write here: an empty file (mode 0600) or folder */
    const char *folder; /* that holds the draft, beside `path` */
};

/* Refuses a path that exists, unless `force`; and even then a folder that is not empty, a trace that is being
 * recorded, and any of `inputs` (a list that ends with NULL, or NULL). */
bool output_begin(struct output *output, const char *path, enum output_kind kind, bool force,
                  const char *const *inputs, struct error *error);

/* The draft of a file as a stream, or NULL. Closing it sets `error` if any write failed. */
FILE *output_open(const struct output *output, struct error *error);
void output_close(const struct output *output, FILE *stream, struct error *error);

/* Moves the draft into place if `error` is not set, and drops it otherwise. Returns whether all is well. */
bool output_finish(struct output *output, struct error *error);

/* Removes the draft. Takes a zeroed struct. */
void output_drop(struct output *output);

/* Renames a file so that a power cut leaves the old file or the whole of the new one. Returns 0 or an errno
 * value. */
int output_replace(const char *draft, const char *path);
