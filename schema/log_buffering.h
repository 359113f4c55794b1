/* Stands between SQLite and its write-ahead log, and turns many small system calls into few large ones. By
 * itself SQLite makes two to write each page to the log, and one more to read it back. */
#pragma once

/* Registers a VFS for that, and returns its name. Only a connection that is the file's one writer may use it.
 */
const char *log_buffering_vfs(void);
