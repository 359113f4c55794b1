/* Writes a selection as a trace: the objects that it needs, their contents, its commands one after the other,
 * and the reads that check its outputs. Objects keep their ids. A mark before each payload says where it came
 * from.
 */
#pragma once

#include "replay/extract/selection.h"

struct assembly {
    struct selection *selection;

    int level;             /* of zstd */
    bool hangs;            /* the last wait is written as one that never returned */
    struct trace *devices; /* whose descriptions of the devices to store */
    const char *recorded_on, *replayed_on;

    /* May change a recorded payload of the range before it is stored. `call` is its call in the new trace. */
    void (*payload)(void *context, const struct data *data, const struct effect *effect, uint64_t call,
                    unsigned char *bytes);
    void *context;
};

/* A piece is read back if its `after` has bytes. */
bool assembly_write(const struct assembly *assembly, const char *path, struct error *error);

/* Where the piece's bytes before or after the range came from: "recorded on NAME". */
void assembly_print_origin(struct buffer *out, const struct assembly *assembly, const struct piece *piece,
                           bool after);
