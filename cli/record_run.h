/* The processes of one `cltape record`. Each one's writer announces its trace in the run's folder. */
#pragma once

#include <signal.h>

/* Takes a signal that `cltape record` got. One that asks it to end makes everyone's wait for a writer a short
 * one. */
void record_run_note_signal(const char *folder, int number);

/* Waits for the traces of processes that have ended, and says what the user should know of each. `handled`
 * are blocked. */
void record_run_report(const char *folder, int program, int exit_status, const sigset_t *handled);
