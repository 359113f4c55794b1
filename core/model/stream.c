#include "core/model/stream.h"

#include <stdlib.h>

struct open_call {
    struct stream_call call;
    struct buffer encoded, lists;
    uint64_t commands_before; /* UINT64_MAX if another command was open at its entry */
};

struct stream {
    const struct stream_handler *handler;
    void *context;
    struct objects objects;
    struct copies *copies;
    struct table open;
    struct open_call *spare;
    struct buffer lists;
    uint64_t last_call, commands, open_commands;
};

static void on_copy(void *context, const struct copy *copy) {
    struct stream *stream = context;
    if (stream->handler->copy)
        stream->handler->copy(stream->context, copy);
}

static void on_release(void *context, const struct memory *memory, uint64_t call) {
    struct stream *stream = context;
    if (stream->handler->released)
        stream->handler->released(stream->context, memory, call);
}

static void on_destroy(void *context, const struct memory *memory, uint64_t call) {
    copies_destroyed(((struct stream *)context)->copies, memory, call);
}

struct stream *stream_new(const struct stream_handler *handler, void *context, bool has_data) {
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream || !(stream->copies = copies_new(&stream->objects, has_data, on_copy, stream))) {
        free(stream);
        return NULL;
    }
    stream->handler = handler;
    stream->context = context;
    stream->objects = (struct objects){.on_release = on_release, .on_destroy = on_destroy, .context = stream};
    return stream;
}

static void free_call(void *item) {
    struct open_call *open = item;
    if (!open)
        return;
    buffer_free(&open->encoded);
    buffer_free(&open->lists);
    free(open);
}

void stream_free(struct stream *stream) {
    if (!stream)
        return;
    table_free(&stream->open, free_call);
    free_call(stream->spare);
    copies_free(stream->copies);
    objects_free(&stream->objects);
    buffer_free(&stream->lists);
    free(stream);
}

static bool enqueues(const struct call *call) {
    return (call->function->flags & API_COMMAND) && !call->is_implied;
}

static bool enter(struct stream *stream, uint64_t id, const struct record_entry *entry, size_t size) {
    if (size < sizeof *entry || entry->function >= API_COUNT || table_get(&stream->open, id))
        return false;
    struct open_call *open = stream->spare ? stream->spare : calloc(1, sizeof *open);
    if (!(stream->spare = open))
        return false;
    struct call *call = &open->call.call;
    buffer_clear(&open->encoded);
    buffer_append(&open->encoded, entry + 1, size - sizeof *entry);
    call->function = &api_functions[entry->function];
    call->id = stream->last_call = id;
    call->thread = entry->thread;
    call->start = entry->start;
    call->returned = false;
    call->is_implied = entry->is_implied;
    memset(call->outputs, 0, sizeof call->outputs);
    call->site = entry->site;
    open->call.inputs = value_bytes(buffer_text(&open->encoded), open->encoded.size);
    open->call.outputs = VALUE_OF_NULL;
    if (!values_decode(open->encoded.data, open->encoded.size, call->inputs, call->function->count,
                       &open->lists) ||
        !table_put(&stream->open, id, open))
        return false;
    stream->spare = NULL;
    if (enqueues(call)) {
        stream->commands++;
        open->commands_before = stream->open_commands++ ? UINT64_MAX : stream->commands;
    }
    return true;
}

static void take_effect(struct stream *stream, const struct stream_call *entry, bool alone) {
    const struct call *call = &entry->call;
    bool creates = memory_created_by(call->function);
    if (!creates && call->function->operation != OP_SET_ARGUMENT)
        copies_call(stream->copies, call, entry->overlap, alone);
    objects_apply(&stream->objects, call);
    const struct memory *memory = creates ? objects_memory(&stream->objects, call_result(call)) : NULL;
    if (memory && stream->handler->created)
        stream->handler->created(stream->context, memory, call->id);
    if (memory)
        copies_call(stream->copies, call, entry->overlap, true);
}

static bool leave(struct stream *stream, const struct record_exit *record, size_t size) {
    struct open_call *open = size < sizeof *record ? NULL : table_remove(&stream->open, record->call);
    if (!open)
        return false;
    struct call *call = &open->call.call;
    call->returned = true;
    call->status = (cl_int)record->status;
    call->end =
        call->is_implied ? call->start : record->end; /* the time is that of the call which implies it */
    /* The commands of a buffer are all entered before the driver gets it, and yet have their order. */
    open->call.overlap = call->is_implied ? 0 : stream->last_call - call->id;
    open->call.outputs = value_bytes(record + 1, size - sizeof *record);
    stream->open_commands -= enqueues(call);
    bool valid = size == sizeof *record || values_decode(record + 1, size - sizeof *record, call->outputs,
                                                         OUTPUT_COUNT, &stream->lists);
    if (stream->handler->returned)
        stream->handler->returned(stream->context, &open->call);
    take_effect(stream, &open->call,
                call->is_implied ? stream->open_commands <= 1 : open->commands_before == stream->commands);
    free_call(stream->spare);
    stream->spare = open;
    return valid;
}

static bool take_data(struct stream *stream, const struct data *data, size_t size) {
    if (size < sizeof *data || size - sizeof *data != chunk_count(data->size) * sizeof(struct hash))
        return false;
    if (stream->handler->data)
        stream->handler->data(stream->context, data, (const struct hash *)(data + 1));
    copies_data(stream->copies, data, (const struct hash *)(data + 1));
    return true;
}

static bool take_note(struct stream *stream, const void *body, size_t size) {
    struct value values[1 + NOTE_MAX_VALUES];
    if (!values_decode(body, size, values, COUNT_OF(values), &stream->lists) ||
        value_as_number(values) >= NOTE_COUNT)
        return false;
    objects_note(&stream->objects, value_as_number(values), values + 1);
    copies_note(stream->copies, value_as_number(values), values + 1);
    if (stream->handler->note)
        stream->handler->note(stream->context, value_as_number(values), values + 1);
    return true;
}

bool stream_feed(struct stream *stream, enum record_type type, uint64_t call, const void *body, size_t size) {
    const struct hash *hash = body;
    switch (type) {
    case RECORD_ENTRY:
        return enter(stream, call, body, size);
    case RECORD_EXIT:
        return leave(stream, body, size);
    case RECORD_DATA:
        return take_data(stream, body, size);
    case RECORD_NOTE:
        return take_note(stream, body, size);
    case RECORD_TIMING:
        if (size == sizeof(struct timing) && stream->handler->timing)
            stream->handler->timing(stream->context, body);
        return size == sizeof(struct timing);
    case RECORD_CHUNK:
        if (size <= sizeof *hash || size > sizeof *hash + CHUNK_SIZE)
            return false;
        if (stream->handler->chunk)
            stream->handler->chunk(stream->context, *hash, hash + 1, size - sizeof *hash);
        return true;
    default:
        return false;
    }
}

const struct stream_call *stream_next_open(const struct stream *stream, size_t *cursor) {
    return table_next(&stream->open, cursor);
}

const struct stream_call *stream_open_call(const struct stream *stream, uint64_t id) {
    return table_get(&stream->open, id);
}

size_t stream_open_commands(const struct stream *stream) {
    return stream->open_commands;
}

const struct objects *stream_objects(const struct stream *stream) {
    return &stream->objects;
}

struct copies *stream_copies(const struct stream *stream) {
    return stream->copies;
}
