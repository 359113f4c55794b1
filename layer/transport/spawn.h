/* Starts a process that the program cannot see: no child for wait(), no SIGCHLD, no descriptor held open, and
 * a session of its own, so that Ctrl-C misses it. */
#pragma once

#include <stdbool.h>

/* The process gets `fd` as descriptor `as`, and /dev/null for the rest of 0 to 2. Returns 0 or an errno
 * value; with `wait`, once the process has ended. */
int spawn_unseen(char *const *arguments, int fd, int as, bool wait);
