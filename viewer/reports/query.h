/* Runs a user's SQL over traces. It can only read them: it writes no file and opens no other. */
#pragma once

#include "viewer/reports/rows.h"

/* `sql` is one statement. With several traces, every view gains a `trace` column. */
bool query_print(char *const *paths, size_t count, const char *sql, enum rows_format format, FILE *out,
                 struct error *error);
