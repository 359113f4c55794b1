/* The files that SQLite keeps beside a trace: NAME-wal, NAME-shm and NAME-journal. It takes any file of such
 * a name for the trace's own, and overwrites or deletes it. */
#pragma once

#include "core/base/error.h"

/* Whether a trace may be put at `path`: no recording has the name, and nothing that matters lies beside it.
 * With `force`, what SQLite left there does not matter. */
bool trace_files_check(const char *path, bool force, struct error *error);

/* Removes them, before another trace takes the name. */
void trace_files_remove_logs(const char *path);

/* Whether part of the trace may still lie beside it. */
bool trace_files_has_log(const char *path);
