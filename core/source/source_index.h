/* `export --format sources` leaves an index beside the files, by which the recording word `sources` knows
 * them again. It has a line for each file, the source of a build before its included files. */
#pragma once

#include <inttypes.h>
#include <string.h>

#include "core/base/hash.h"

#define SOURCE_INDEX_NAME ".cltape-index"

/* Never 0. It passes over the random name that PyOpenCL appends at each run, to defeat drivers' caches. */
static inline uint64_t source_index_key(const char *text, size_t size) {
    static const char RANDOM[] = "\n\n__constant int pyopencl_defeat_cache_";
    const char *random = memmem(text, size, RANDOM, strlen(RANDOM));
    return hash_bytes(text, random ? (size_t)(random - text) : size).low | 1;
}

/* The key of the source as the program gave it, or 0 for an included file; the hash of the exported text; the
 * name. */
#define SOURCE_INDEX_LINE "%016" PRIx64 " %016" PRIx64 " %s\n"
#define SOURCE_INDEX_SCAN "%" SCNx64 " %" SCNx64 " %99[-A-Za-z0-9_.]"
