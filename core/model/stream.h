/* Turns the layer's records back into calls, and follows the objects and the copies through them. It serves
 * the writer, and inside the program the live log and minimize_copies. One thread at a time. */
#pragma once

#include "core/model/copies.h"

/* A call that has been entered. */
struct stream_call {
    struct call call;
    uint64_t overlap;             /* how many later calls were entered before it returned */
    struct value inputs, outputs; /* as encoded */
};

/* Any of these may be NULL. */
struct stream_handler {
    /* Runs before the call takes effect on the objects. */
    void (*returned)(void *context, const struct stream_call *call);
    void (*created)(void *context, const struct memory *memory, uint64_t call);
    void (*released)(void *context, const struct memory *memory, uint64_t call);
    void (*copy)(void *context, const struct copy *copy);
    void (*timing)(void *context, const struct timing *timing);
    void (*chunk)(void *context, struct hash hash, const void *bytes, size_t size);
    void (*data)(void *context, const struct data *data, const struct hash *hashes);
    void (*note)(void *context, enum note note, const struct value *values);
};

struct stream;

/* NULL when out of memory. */
struct stream *stream_new(const struct stream_handler *handler, void *context, bool has_data);
void stream_free(struct stream *stream);

/* Takes one record, aligned to 8 bytes. `call` is the id of an entry. False if the record is malformed. */
bool stream_feed(struct stream *stream, enum record_type type, uint64_t call, const void *body, size_t size);

/* Gives each call that has not returned, then NULL. `*cursor` starts at 0. */
const struct stream_call *stream_next_open(const struct stream *stream, size_t *cursor);

/* The one with this id, or NULL. */
const struct stream_call *stream_open_call(const struct stream *stream, uint64_t id);

/* The commands whose calls have not returned. */
size_t stream_open_commands(const struct stream *stream);

const struct objects *stream_objects(const struct stream *stream);
struct copies *stream_copies(const struct stream *stream);
