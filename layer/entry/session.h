/* The life of one process's recording: its start at the first call, fork, and exit. */
#pragma once

#include <stdbool.h>

/* Starts recording if that is yet to be tried. Returns whether calls are recorded. */
bool session_start(void);
