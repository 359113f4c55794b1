/* Reads any bytes of a trace's payloads, and keeps the chunk that it unpacked last. Errors are the trace's.
 */
#pragma once

#include "schema/trace.h"

/* A zeroed struct with `trace` set is ready. Nothing else may read that trace's chunks between two uses. */
struct payload_reader {
    struct trace *trace;
    struct payload payload;
    const char *chunk;
    size_t index;
};

/* Chooses the payload with this call, role and index. False if there is none. */
bool payload_reader_open(struct payload_reader *reader, uint64_t call, uint64_t role, uint64_t index);

/* False if the payload lacks those bytes. */
bool payload_reader_copy(struct payload_reader *reader, uint64_t position, uint64_t size, unsigned char *to);

static inline void payload_reader_free(struct payload_reader *reader) {
    payload_free(&reader->payload);
}
