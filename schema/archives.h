/* A trace inside an archive or a compressed file, as issue trackers want it. `cltape-unpack` takes it out, in
 * a process of its own, since the archive may be a stranger's. */
#pragma once

#include "core/base/error.h"

/* For fnmatch() with FNM_EXTMATCH. */
#define ARCHIVE_ENDINGS ".@(gz|zst|xz|bz2|zip|tar|tgz)"

/* The path of the trace itself: `path`, unless that is an archive. Each is unpacked once, to a scratch file
 * that lasts as long as the process. NULL on failure. */
const char *archives_find_trace(const char *path, struct error *error);
