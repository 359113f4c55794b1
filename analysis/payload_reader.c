#include "analysis/payload_reader.h"

#include <sys/param.h>

bool payload_reader_open(struct payload_reader *reader, uint64_t call, uint64_t role, uint64_t index) {
    const struct data *data = &reader->payload.data;
    if (reader->payload.hashes.data && data->call == call && data->role == role && data->index == index)
        return true;
    reader->chunk = NULL;
    return trace_payload(reader->trace, call, role, index, &reader->payload);
}

bool payload_reader_copy(struct payload_reader *reader, uint64_t position, uint64_t size, unsigned char *to) {
    uint64_t whole = reader->payload.data.size;
    if (position > whole || size > whole - position)
        return false;
    for (uint64_t end = position + size, length; position < end; position += length, to += length) {
        size_t index = position / CHUNK_SIZE;
        if (!reader->chunk || reader->index != index)
            reader->chunk =
                trace_chunk(reader->trace, payload_hash(&reader->payload, index), chunk_size(whole, index));
        if (!reader->chunk)
            return false;
        reader->index = index;
        length = MIN(end - position, CHUNK_SIZE - position % CHUNK_SIZE);
        memcpy(to, reader->chunk + position % CHUNK_SIZE, length);
    }
    return true;
}
