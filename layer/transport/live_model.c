#include "layer/transport/live_model.h"

#include "core/api/print.h"
#include "core/model/skipped_copies.h"
#include "core/model/stream.h"
#include "layer/state.h"

#include <inttypes.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream *stream;
static struct table mirrors; /* by memory: 1 + the last enum host_change of its array on the host */
static bool lost;            /* the model missed something, and proves nothing from then on */

/* The array may yet turn out to have been changed for a later upload. */
static const char *what_is_known(uint64_t memory) {
    uintptr_t seen = (uintptr_t)table_get(&mirrors, memory);
    return seen == 1 + HOST_CHANGED_MIRROR
               ? "a copy was needed, unless the host changed its array for a later launch"
           : seen == 1 + HOST_SAME_MIRROR ? "no copy was needed"
                                          : "no copy was made";
}

static void log_skipped(const struct call *call) {
    struct buffer text = {0};
    struct effects effects = {0};
    effects_find(&effects, stream_objects(stream), call);
    EACH_EFFECT (effect, &effects) {
        if (!effect->argument)
            break;
        struct skipped skipped = skipped_copies_find(copies_model(stream_copies(stream)), effect->memory);
        buffer_clear(&text);
        skipped_copies_print(&text, effect, skipped.state);
        if (skipped.resident)
            layer_say("%" PRIu64 " skipped upload (resident): %s; %s", call->id, buffer_text(&text),
                      effect->access & ACCESS_READ ? what_is_known(effect->memory->id)
                                                   : "no copy was needed");
        if (skipped.kept_on_device)
            layer_say("%" PRIu64 " skipped read-back (kept_on_device): %s", call->id, buffer_text(&text));
    }
    effects_free(&effects);
    buffer_free(&text);
}

static void on_returned(void *context, const struct stream_call *entry) {
    (void)context;
    const struct call *call = &entry->call;
    const struct kernel *kernel = call->function->operation == OP_LAUNCH
                                      ? objects_kernel(stream_objects(stream), call_number(call, ROLE_KERNEL))
                                      : NULL;
    if (layer_wants(OPTION_TRACE_CALLS) ||
        (layer_wants(OPTION_TRACE_ENQUEUES) && (call->function->flags & API_COMMAND))) {
        struct buffer text = {0};
        print_call(&text, call);
        layer_say("%" PRIu64 " %s%s%s", call->id, buffer_text(&text), kernel ? " # " : "",
                  kernel ? kernel->name : "");
        buffer_free(&text);
    }
    if (layer_wants(OPTION_TRACE_SKIPPED_COPIES) && kernel)
        log_skipped(call);
}

static void on_copy(void *context, const struct copy *copy) {
    (void)context;
    if (layer_wants(OPTION_TRACE_COPIES))
        layer_say("%" PRIu64 " copy %s, %s: %s; %s", copy->call, direction_name(copy->direction),
                  text_size(copy->bytes).text, copy->waste ? waste_name(copy->waste) : "not judged",
                  copy->reason);
}

static void on_note(void *context, enum note note, const struct value *values) {
    (void)context;
    lost |= note == NOTE_GAP;
    if (note == NOTE_HOST_CHANGE && values[1].number >= HOST_CHANGED_MIRROR &&
        values[1].number != HOST_SENT_MIRROR)
        table_put(&mirrors, values[3].number, (void *)(uintptr_t)(1 + values[1].number));
    if (note == NOTE_ELIDED && layer_wants(OPTION_TRACE_SKIPPED_COPIES))
        layer_say("%" PRIu64 " skipped %s (elided): %.*s", values[0].number, text_size(values[2].number).text,
                  (int)values[3].count, values[3].bytes);
}

void live_model_feed(enum record_type type, uint64_t call, const void *body, size_t size) {
    static const struct stream_handler HANDLER = {.returned = on_returned, .copy = on_copy, .note = on_note};
    if (type == RECORD_TIMING)
        return;
    pthread_mutex_lock(&lock);
    if (!stream)
        stream =
            stream_new(&HANDLER, NULL, !layer_wants(OPTION_NO_DATA) || layer_wants(OPTION_MINIMIZE_COPIES));
    lost |= !stream || !stream_feed(stream, type, call, body, size);
    pthread_mutex_unlock(&lock);
}

uint64_t live_model_prove_unchanged(const struct call *call, const struct region *region,
                                    const struct hash *hashes, bool *same, struct buffer *reason) {
    pthread_mutex_lock(&lock);
    const struct memory *memory = stream && !lost && stream_open_commands(stream) == 1
                                      ? objects_memory(stream_objects(stream), region->memory)
                                      : NULL;
    struct effect written = effect_on(memory, *region, ACCESS_WRITE);
    uint64_t bytes = memory ? skipped_copies_prove(copies_model(stream_copies(stream)), call, &written,
                                                   hashes, same, reason)
                            : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}

void live_model_forget(void) {
    pthread_mutex_init(&lock, NULL);
    stream = NULL;
    mirrors = (struct table){0};
    lost = false;
}
