#include "schema/emit.h"

#include "schema/notes.h"

/* The calls were never made, so their times only give their order. */
enum { NANOSECONDS_PER_CALL = 1000 };

bool emit_start(struct emitter *emitter, const char *path, int level, struct error *error) {
    *emitter = (struct emitter){.store = store_create(path, error)};
    if (!emitter->store)
        return false;
    emitter->store->level = level;
    if ((emitter->ingest = ingest_new(emitter->store, true)))
        return true;
    store_close(emitter->store, error);
    return error_set(error, "out of memory");
}

bool emit_finish(struct emitter *emitter, struct error *error) {
    store_set(emitter->store, "start_ns", value_number(0));
    store_set(emitter->store, "end_ns", value_number((emitter->calls + 1) * NANOSECONDS_PER_CALL));
    ingest_open_calls(emitter->ingest);
    ingest_free(emitter->ingest);
    buffer_free(&emitter->record);
    buffer_free(&emitter->hashes);
    return store_close(emitter->store, error) && !error_is_set(error);
}

static void feed(struct emitter *emitter, enum record_type type, const void *head, size_t size,
                 const struct value *values, size_t count) {
    struct buffer *record = &emitter->record;
    buffer_clear(record);
    buffer_append(record, head, size);
    values_encode(record, values, count);
    if (record->failed ||
        !stream_feed(ingest_stream(emitter->ingest), type, emitter->calls, record->data, record->size))
        error_set(&emitter->store->database.error, "out of memory");
}

void emit_call(struct emitter *emitter, const struct call *call) {
    int64_t start = (int64_t)++emitter->calls * NANOSECONDS_PER_CALL;
    struct record_entry entry = {.function = call->function->id, .thread = 1, .start = start};
    struct record_exit exit = {emitter->calls, start + NANOSECONDS_PER_CALL / 2, CL_SUCCESS};
    feed(emitter, RECORD_ENTRY, &entry, sizeof entry, call->inputs, call->function->count);
    if (!call->returned)
        return;
    feed(emitter, RECORD_EXIT, &exit, sizeof exit, call->outputs, OUTPUT_COUNT);
    if (call->function->flags & API_COMMAND)
        store_timing(emitter->store, &(struct timing){.call = emitter->calls});
}

void emit_data(struct emitter *emitter, struct data data, const void *bytes) {
    data.call = emitter->calls + 1;
    data.address = 0;
    buffer_clear(&emitter->hashes);
    buffer_append(&emitter->hashes, &data, sizeof data);
    for (size_t i = 0; i < chunk_count(data.size); i++) {
        const char *chunk = (const char *)bytes + i * CHUNK_SIZE;
        struct hash hash = hash_bytes(chunk, chunk_size(data.size, i));
        store_chunk(emitter->store, hash, chunk, chunk_size(data.size, i));
        buffer_append(&emitter->hashes, &hash, sizeof hash);
    }
    feed(emitter, RECORD_DATA, emitter->hashes.data, emitter->hashes.size, NULL, 0);
}

void emit_transfer(struct emitter *emitter, uint64_t queue, const struct memory *memory,
                   const struct region *region, bool upload, const void *bytes) {
    struct value on = value_number(queue), object = value_number(memory->id), zero = value_number(0),
                 blocking = value_number(CL_TRUE), size = value_number(region_size(region)),
                 host = VALUE_OF_OPAQUE;
    emit_data(emitter,
              (struct data){.role = upload ? DATA_INPUT : DATA_RESULT,
                            .memory = memory->id,
                            .offset = region->offset,
                            .size = size.number},
              bytes);
    if (memory->kind == MEMORY_IMAGE) {
        uint64_t origin[] = {region->offset % memory->row_pitch / memory->pixel_size,
                             region->offset % memory->slice_pitch / memory->row_pitch,
                             region->offset / memory->slice_pitch};
        uint64_t extent[] = {region->width / memory->pixel_size, region->rows, region->slices};
        EMIT(emitter, upload ? API_clEnqueueWriteImage : API_clEnqueueReadImage, 0, on, object, blocking,
             value_list(origin, 3), value_list(extent, 3), zero, zero, host, zero);
    } else if (memory_is_allocation(memory)) {
        uint64_t pointer[] = {memory->id, region->offset};
        struct value place = value_list(pointer, 2);
        EMIT(emitter, memory->kind == MEMORY_SVM ? API_clEnqueueSVMMemcpy : API_clEnqueueMemcpyINTEL, 0, on,
             blocking, upload ? place : host, upload ? host : place, size, zero);
    } else {
        EMIT(emitter, upload ? API_clEnqueueWriteBuffer : API_clEnqueueReadBuffer, 0, on, object, blocking,
             value_number(region->offset), size, host, zero);
    }
}

void emit_note(struct emitter *emitter, enum note note, const struct value values[NOTE_MAX_VALUES]) {
    struct value all[1 + NOTE_MAX_VALUES] = {value_number(note)};
    memcpy(all + 1, values, NOTE_MAX_VALUES * sizeof *values);
    feed(emitter, RECORD_NOTE, "", 0, all, COUNT_OF(all));
}

static void copy_note(void *context, enum note note, const struct value *values) {
    struct emitter *emitter = context;
    struct value copy[NOTE_MAX_VALUES];
    memcpy(copy, values, sizeof copy);
    if (note == NOTE_GAP || note == NOTE_BUILD)
        copy[note == NOTE_BUILD] = value_number(emitter->calls);
    emit_note(emitter, note, copy);
}

void emit_notes(struct emitter *emitter, struct trace *from, enum note note, uint64_t key) {
    notes_read(from, note, key, copy_note, emitter);
}
