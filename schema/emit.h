/* Writes a trace call by call, as the layer and the writer would. Errors are sticky. */
#pragma once

#include "schema/ingest.h"
#include "schema/trace.h"

struct emitter {
    struct store *store;
    struct ingest *ingest;
    uint64_t calls; /* the id of the last one */
    struct buffer record, hashes;
};

/* `level` is that of zstd. */
bool emit_start(struct emitter *emitter, const char *path, int level, struct error *error);
bool emit_finish(struct emitter *emitter, struct error *error);

/* Adds the call under the next id. Unless it never returned, it succeeds. */
void emit_call(struct emitter *emitter, const struct call *call);

/* The same from a function, the id of the object that it returns or 0, and its first inputs. */
#define EMIT(emitter, function_id, result, ...)                                      \
    emit_call(emitter, &(struct call){&api_functions[function_id], .returned = true, \
                                      .inputs = {__VA_ARGS__}, .outputs = {value_id(result)}})

/* Gives the next call a payload. */
void emit_data(struct emitter *emitter, struct data data, const void *bytes);

/* A blocking upload or read-back of a region of `memory`, with its packed bytes. */
void emit_transfer(struct emitter *emitter, uint64_t queue, const struct memory *memory,
                   const struct region *region, bool upload, const void *bytes);

void emit_note(struct emitter *emitter, enum note note, const struct value values[NOTE_MAX_VALUES]);

/* Copies what notes_read() gives of another trace. A note about a call becomes one about the last call here.
 */
void emit_notes(struct emitter *emitter, struct trace *from, enum note note, uint64_t key);

/* The objects that the calls so far have made. */
static inline const struct objects *emit_objects(const struct emitter *emitter) {
    return stream_objects(ingest_stream(emitter->ingest));
}
