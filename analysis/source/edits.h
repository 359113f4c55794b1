/* Changes to the text of a unit's files, gathered first and then made together. */
#pragma once

#include "analysis/source/request.h"

/* Puts a text in place of `removed` bytes. Edits at one place keep their order, and none may overlap another.
 */
void edits_add(struct buffer *edits, const struct request_file *file, size_t at, size_t removed,
               const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Gives the files their new texts, and empties the list. The old texts stay valid. */
void edits_apply(struct buffer *edits, struct request_unit *unit);

/* Appends a WATCH_FILE for each of its files. */
void edits_put_files(const struct request_unit *unit, struct buffer *rows);
