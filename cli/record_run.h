/* The folder in which the writers of one `cltape record` announce their traces: a file named PID.TIME for
 * each, which holds the trace's path and is locked while the writer lives. */
#pragma once

#include "core/error.h"

#include <limits.h>

bool record_run_create(char folder[PATH_MAX], struct error *error);

/* Waits for the traces of the processes that have ended, stores the exit status of `program` in its own, and
 * says what the user should know of each. */
void record_run_report(const char *folder, int program, int exit_status);

/* Takes "". */
void record_run_remove(const char *folder);
