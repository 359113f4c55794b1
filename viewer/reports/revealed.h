/* What a trace holds that its maker may not want to send. */
#pragma once

#include "schema/trace.h"

/* A heading with the file's size, and a line for each part. Errors are the trace's. */
void revealed_list(struct buffer *out, struct trace *trace, const char *path);

void revealed_line(struct buffer *out, const char *indent, const char *name, const char *text);

/* A line for each row, which is a text. A second column is a size to put first. */
void revealed_rows(struct buffer *out, const char *indent, struct trace *trace, sqlite3_stmt *row,
                   const char *name);
