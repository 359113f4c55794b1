/* An output file or folder that appears whole or not at all. */
#pragma once

#include "core/error.h"

#include <stdio.h>

struct output {
    const char *path;
    char *draft; /* write here: an empty file (mode 0600) or folder beside `path` */
};

/* Refuses a path that exists, unless `force`; and even then a folder that is not empty, and any of `inputs`
 * (a list that ends with NULL, or NULL). */
bool output_begin(struct output *output, const char *path, bool folder, bool force, const char *const *inputs,
                  struct error *error);

/* The draft of a file as a stream, or NULL. Closing it sets `error` if any write failed. */
FILE *output_open(const struct output *output, struct error *error);
void output_close(const struct output *output, FILE *stream, struct error *error);

/* Moves the draft into place if `error` is not set, and removes it otherwise. Returns whether all is well. */
bool output_finish(struct output *output, struct error *error);

/* Removes a file, or a folder with all in it. */
void output_remove(const char *path);
