/* `export --format sources` leaves an index beside the files, by which the recording word `sources` knows
 * them again. It has a line for each file, the source of a build before its included files. */
#pragma once

#include <inttypes.h>

#define SOURCE_INDEX_NAME ".cltape-index"

/* The hash of the source as the program gave it, or 0 for an included file; that of the exported text; the
 * name. */
#define SOURCE_INDEX_LINE "%016" PRIx64 " %016" PRIx64 " %s\n"
#define SOURCE_INDEX_SCAN "%" SCNx64 " %" SCNx64 " %99[-A-Za-z0-9_.]"
