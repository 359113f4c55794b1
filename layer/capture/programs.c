#include "layer/capture/programs.h"

#include "core/base/table.h"
#include "core/device/describe.h"
#include "layer/capture/edited_sources.h"
#include "layer/capture/payloads.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"

#include <inttypes.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table origins; /* from the hash of a binary that the program was given, to its build */

static void join_source(const struct invocation *invocation, struct buffer *source) {
    const char *const *strings = invocation_pointer(invocation, ROLE_SOURCES);
    const size_t *lengths = invocation_pointer(invocation, ROLE_LENGTHS);
    for (size_t i = 0; strings && i < invocation_word(invocation, ROLE_SIZE) && strings[i]; i++) {
        size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        while (length && !strings[i][length - 1]) /* a stated length may count the NUL */
            length--;
        buffer_append(source, strings[i], length);
    }
}

void programs_before_source(struct invocation *invocation) {
    if (!layer_wants(OPTION_SOURCES))
        return;
    struct buffer source = {0};
    join_source(invocation, &source);
    edited_sources_replace(invocation, &source);
    buffer_free(&source);
}

void programs_source_created(struct invocation *invocation) {
    struct object *program = handles_find((void *)invocation->result, OBJECT_PROGRAM);
    if (!program)
        return;
    struct buffer *source = PROGRAM_SOURCE(program);
    join_source(invocation, source);
    program->program.from_source = true;
    bool fits = source->size < VALUE_MAX_COUNT - (1 << 16); /* its row has more in it */
    CHANNEL_NOTE(NOTE_SOURCE, value_number(program->id),
                 value_bytes(buffer_text(source), fits ? source->size : 0));
    if (!fits)
        channel_gap(invocation->call.id, "the source has %s, and a trace holds none of %s or more",
                    text_size(source->size).text, text_size(VALUE_MAX_COUNT).text);
    if (layer_wants(OPTION_SHOW_CODE))
        layer_say("source of program %" PRIu64 ":\n%s", program->id, buffer_text(source));
    if (!fits || !memmem(buffer_text(source), source->size, "include", 7))
        buffer_free(source);
}

static uint64_t key_of(const void *binary, size_t size) {
    return hash_bytes(binary, size).low | 1;
}

/* The build that made every one of the call's binaries, or 0. */
static uint64_t origin_of(const struct invocation *invocation, bool *readable) {
    const struct value *lengths = call_input(&invocation->call, ROLE_LENGTHS);
    const void *const *binaries = invocation_pointer(invocation, ROLE_SOURCES);
    uint64_t origin = 0;
    *readable = value_items(lengths) && readable_bytes(binaries, value_items(lengths) * sizeof *binaries);
    for (size_t i = 0; *readable && i < value_items(lengths); i++) {
        if (!(*readable = lengths->list[i] && readable_bytes(binaries[i], lengths->list[i])))
            return 0;
        uint64_t key = key_of(binaries[i], lengths->list[i]);
        pthread_mutex_lock(&lock);
        uint64_t build = (uintptr_t)table_get(&origins, key);
        pthread_mutex_unlock(&lock);
        origin = i == 0 || origin == build ? build : 0;
    }
    return origin;
}

void programs_before_binary(struct invocation *invocation) {
    cl_int *statuses = invocation_pointer(invocation, ROLE_RETURNED);
    bool readable;
    if (!layer_wants(OPTION_FORCE_SOURCE | OPTION_SOURCES) || invocation->unknown ||
        origin_of(invocation, &readable) || !readable)
        return;
    for (size_t i = 0; statuses && i < value_items(call_input(&invocation->call, ROLE_LENGTHS)); i++)
        statuses[i] = CL_INVALID_BINARY;
    invocation_answer(invocation, CL_INVALID_BINARY);
}

static void take(const struct invocation *invocation, uint64_t index, const void *bytes, size_t size) {
    struct region whole = region_linear(0, 0, size);
    if (layer_takes_data())
        payloads_take((struct data){.call = invocation->call.id, .role = DATA_INPUT, .index = index}, &whole,
                      bytes);
}

void programs_binary_created(struct invocation *invocation) {
    const struct value *lengths = call_input(&invocation->call, ROLE_LENGTHS);
    if (!invocation->result)
        return;
    for (size_t i = 0; i < value_items(lengths); i++)
        take(invocation, i, ((const void **)invocation_pointer(invocation, ROLE_SOURCES))[i],
             lengths->list[i]);
    bool readable;
    CHANNEL_NOTE(NOTE_ORIGIN, value_number(call_result(&invocation->call)),
                 value_id(origin_of(invocation, &readable)));
}

void programs_il_created(struct invocation *invocation) {
    if (invocation->result)
        take(invocation, 0, invocation_pointer(invocation, ROLE_SOURCES),
             invocation_word(invocation, ROLE_SIZE));
}

void programs_queried(struct invocation *invocation) {
    const struct object *program = invocation_subject(invocation);
    const void *const *binaries = invocation_pointer(invocation, ROLE_VALUE);
    if (invocation_word(invocation, ROLE_NAME) != CL_PROGRAM_BINARIES || !call_succeeded(&invocation->call) ||
        invocation->answered || !binaries || !program || !program->program.from_source ||
        !program->program.build)
        return;
    struct buffer sizes = {0};
    DESCRIBE(&sizes, layer.cl->clGetProgramInfo, program->handle, CL_PROGRAM_BINARY_SIZES);
    size_t room = *invocation_length(invocation, ROLE_VALUE) / sizeof *binaries;
    for (size_t i = 0; i < BUFFER_COUNT(&sizes, size_t) && i < room; i++) {
        if (!binaries[i] || !readable_bytes(binaries[i], BUFFER_ITEMS(&sizes, size_t)[i]))
            continue;
        uint64_t key = key_of(binaries[i], BUFFER_ITEMS(&sizes, size_t)[i]);
        pthread_mutex_lock(&lock);
        table_put(&origins, key, (void *)program->program.build);
        pthread_mutex_unlock(&lock);
    }
    buffer_free(&sizes);
}

void programs_forget(void) {
    pthread_mutex_init(&lock, NULL);
    origins = (struct table){0};
}
