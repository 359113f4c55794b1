/* Marks a trace as in use by a recording, so that nothing replaces it meanwhile. The mark ends with its
 * process.
 *
 * Closing any descriptor of a file drops the locks that SQLite holds on it in this process. So call these
 * before the file is opened as a database. */
#pragma once

#include <stdbool.h>

/* Returns the descriptor that holds the claim. -1, with errno set to EAGAIN, if another has it. */
int claim_take(const char *path);

bool claim_is_held(const char *path);
