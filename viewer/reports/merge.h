/* Puts the views of many traces in one temporary database, as tables with a first column `trace`. Only one
 * trace is open at a time, so there is no limit on their number. */
#pragma once

#include "schema/database.h"

/* Opens `merged`, and fills only the tables whose names appear in `sql`. Errors are those of `merged`, which
 * must be closed either way. */
bool merge_traces(struct database *merged, char *const *paths, size_t count, const char *sql);
