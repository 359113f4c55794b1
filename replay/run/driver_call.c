#include "replay/run/driver_call.h"

#include <stdlib.h>
#include <sys/mman.h>

void *driver_call_alloc(struct player *player, struct driver_call *current, size_t size) {
    size_t words = size / 8 + 1;
    if (words <= COUNT_OF(player->scratch) - current->scratch_used)
        return memset(&player->scratch[(current->scratch_used += words) - words], 0, words * 8);
    void *memory = player_alloc(player, size);
    buffer_append(&current->allocations, &memory, sizeof memory);
    return memory;
}

bool driver_call_is_available(const struct player *player, const struct api_function *function) {
    /* The dispatch table is in the order of versions. */
    static const struct {
        enum api_id first;
        int version;
    } SINCE[] = {{API_clCreateBufferWithProperties, 300},
                 {API_clSetProgramReleaseCallback, 220},
                 {API_clCloneKernel, 210},
                 {API_clCreateCommandQueueWithProperties, 200}};
    for (size_t i = 0; i < COUNT_OF(SINCE); i++)
        if (function->slot >= api_functions[SINCE[i].first].slot)
            return player->version >= SINCE[i].version && ((void *const *)player->cl)[function->slot];
    return true;
}

struct live *driver_call_context(const struct player *player, const struct call *call) {
    static const struct {
        enum api_role role;
        enum api_object type;
    } OWNERS[] = {{ROLE_COMMAND_BUFFER, OBJECT_COMMAND_BUFFER},
                  {ROLE_QUEUE, OBJECT_QUEUE},
                  {ROLE_KERNEL, OBJECT_KERNEL},
                  {ROLE_PROGRAM, OBJECT_PROGRAM},
                  {ROLE_PARENT, OBJECT_MEMORY}};
    for (size_t i = 0; i < COUNT_OF(OWNERS); i++) {
        const struct live *owner = player_find(player, OWNERS[i].type, call_number(call, OWNERS[i].role));
        if (owner)
            return owner->context;
    }
    const struct live *queue =
        call->function->result == OBJECT_COMMAND_BUFFER
            ? player_find(player, OBJECT_QUEUE, value_item(call_input(call, ROLE_OBJECTS), 0))
            : NULL;
    return queue ? queue->context : player_find(player, OBJECT_CONTEXT, call_number(call, ROLE_CONTEXT));
}

static void *target_of(const struct player *player, const struct call *call) {
    const struct api_function *function = call->function;
    if (!(function->flags & API_EXTENSION))
        return function->slot >= 0 && driver_call_is_available(player, function)
                   ? ((void *const *)player->cl)[function->slot]
                   : NULL;
    const struct live *context = driver_call_context(player, call);
    return context ? clGetExtensionFunctionAddressForPlatform(context->device->as_device.root->platform,
                                                              function->name)
                   : NULL;
}

/* Serves as any callback: the calls that the program's own made are in the trace. */
static void CL_CALLBACK ignore(void) {
}

static void *harmless_region(void) {
    static void *region;
    if (!region)
        region = mmap(NULL, (size_t)1 << 28, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return region == MAP_FAILED ? NULL : region;
}

/* A released object may live on in the driver, but a call that failed on one may have failed for that reason.
 */
static bool handle_of(const struct player *player, const struct call *call, enum api_object type, uint64_t id,
                      uint64_t *word) {
    const struct live *live = id && type < OBJECT_COUNT ? player_find(player, type, id) : NULL;
    *word = live ? (uintptr_t)live->handle : 0;
    return !id || (live && (live->references > 0 || call_succeeded(call)));
}

static bool pointer_of(const struct player *player, const struct call *call, uint64_t id, uint64_t offset,
                       uint64_t *word) {
    const struct memory *memory = objects_memory(&player->plan.walk.objects, id);
    if (!handle_of(player, call, OBJECT_MEMORY, id, word) ||
        (id && (!memory || !memory_has_address(memory) || offset > memory->size)))
        return false;
    *word = offset + (id && memory->has_device_address
                          ? player_find(player, OBJECT_MEMORY, id)->as_memory.device_address
                          : *word);
    return true;
}

static bool rebuild_list(struct player *player, struct driver_call *current,
                         const struct api_parameter *parameter, const struct value *value, uint64_t *word) {
    const struct call *call = &current->call;
    uint64_t *list = driver_call_alloc(player, current, (value->count + DESC_COUNT) * sizeof *list);
    bool valid = true;
    memcpy(list, value->list, value->count * sizeof *list);
    *word = (uintptr_t)list;
    switch (parameter->kind) {
    case KIND_HANDLES:
        for (size_t i = 0; i < value->count; i++)
            valid &= handle_of(player, call, parameter->object, list[i], &list[i]);
        return valid;
    case KIND_PROPERTIES:
        for (size_t i = 0; i + 1 < value->count; i += 2)
            if (list[i] == CL_CONTEXT_PLATFORM)
                valid &= handle_of(player, call, OBJECT_PLATFORM, list[i + 1], &list[i + 1]);
        return valid;
    case KIND_FORMAT:
        memcpy(list, &(cl_image_format){list[0], list[1]}, sizeof(cl_image_format));
        return true;
    case KIND_IMAGE_DESC:
        valid = handle_of(player, call, OBJECT_MEMORY, list[DESC_MEMORY], &list[DESC_MEMORY]);
        memcpy(list,
               &(cl_image_desc){list[DESC_TYPE],
                                list[DESC_WIDTH],
                                list[DESC_HEIGHT],
                                list[DESC_DEPTH],
                                list[DESC_ARRAY_SIZE],
                                list[DESC_ROW_PITCH],
                                list[DESC_SLICE_PITCH],
                                list[DESC_MIP_LEVELS],
                                list[DESC_SAMPLES],
                                {(cl_mem)list[DESC_MEMORY]}},
               sizeof(cl_image_desc));
        return valid;
    case KIND_POINTER:
        return pointer_of(player, call, list[0], list[1], word);
    case KIND_POINTERS:
    case KIND_EXEC_INFO:
        for (size_t i = 0; i < value->count / 2; i++)
            valid &= pointer_of(player, call, value->list[2 * i], value->list[2 * i + 1], &list[i]);
        return valid;
    case KIND_ARGUMENT:
        return handle_of(player, call, list[0], list[1], list);
    default:
        return parameter->kind == KIND_SIZES || parameter->kind == KIND_PARTITION;
    }
}

static bool rebuild_bytes(struct player *player, struct driver_call *current, enum api_kind kind,
                          const struct value *value, uint64_t *word) {
    char *copy = memcpy(driver_call_alloc(player, current, value->count + 16), value->bytes, value->count);
    *word = (uintptr_t)copy;
    if (kind != KIND_STRINGS)
        return kind == KIND_STRING || kind == KIND_BYTES || kind == KIND_COLOR || kind == KIND_ARGUMENT ||
               kind == KIND_EXEC_INFO;
    char **strings = driver_call_alloc(player, current, value->count * sizeof *strings);
    *word = (uintptr_t)strings;
    for (size_t at = 0; at < value->count; at += strlen(copy + at) + 1)
        *strings++ = copy + at;
    return true;
}

/* How many items the driver may read, by what was recorded. */
static uint64_t length_of(enum api_kind kind, const struct value *value) {
    if (value->tag == VALUE_BYTES || kind == KIND_HANDLES || kind == KIND_SIZES)
        return value->count;
    return kind == KIND_POINTERS    ? value->count / 2
           : kind == KIND_EXEC_INFO ? value->count / 2 * 8
                                    : sizeof(void *);
}

static bool rebuild(struct player *player, struct driver_call *current, int at) {
    enum { MOST_CREATED = 1 << 16 };
    const struct api_parameter *parameter = &current->call.function->parameters[at];
    const struct value *value = &current->call.inputs[at];
    uint64_t *word = &current->words[at];
    uint64_t length =
        parameter->length_at < 0 ? 0 : value_as_number(&current->call.inputs[parameter->length_at]);
    enum api_kind kind = parameter->kind;
    *word = value_as_number(value);
    if (value->tag == VALUE_NULL || kind <= KIND_BITS || kind == KIND_MAPPING)
        return value->tag != VALUE_OPAQUE;
    if (parameter->role == ROLE_PARTS || parameter->role == ROLE_DISPATCHES || kind == KIND_SYNC_POINTS)
        return true; /* command_buffers.h sees to these */
    if (kind == KIND_HANDLE)
        return handle_of(player, &current->call, parameter->object, *word, word);
    if (kind >= KIND_NEW_EVENT) {
        *word = (uintptr_t)driver_call_alloc(
            player, current, (length < MOST_CREATED ? length + 1 : MOST_CREATED) * sizeof(void *));
        return true;
    }
    if (value->tag == VALUE_OPAQUE) {
        *word = kind == KIND_CALLBACK ? (uintptr_t)ignore : (uintptr_t)harmless_region();
        return kind == KIND_CALLBACK || kind == KIND_OPAQUE || kind == KIND_POINTER;
    }
    if (value->tag == VALUE_NUMBER || length > length_of(kind, value))
        return false;
    return value->tag == VALUE_LIST ? rebuild_list(player, current, parameter, value, word)
                                    : rebuild_bytes(player, current, kind, value, word);
}

/* Field by field: compilers make a slow `rep stos` of one initialiser. */
void driver_call_start(struct driver_call *current, const struct step *step) {
    current->step = step;
    call_copy(&current->call, &step->call);
    current->result = current->scratch_used = 0;
    current->status = CL_SUCCESS;
    current->event = NULL;
    current->needs_event = false;
    current->support = (struct command_buffer_support){0};
    current->allocations = (struct buffer){0};
}

bool driver_call_prepare(struct player *player, struct driver_call *current) {
    bool valid = true;
    current->target = target_of(player, &current->call);
    current->queue = player_find(player, OBJECT_QUEUE, call_number(&current->call, ROLE_QUEUE));
    for (int i = 0; i < current->call.function->count; i++)
        valid &= rebuild(player, current, i);
    return valid;
}

void driver_call_become(struct player *player, struct driver_call *current, enum api_id id) {
    call_become(&current->call, id);
    driver_call_prepare(player, current);
}

void driver_call_free(struct driver_call *current) {
    BUFFER_EACH (void *, memory, &current->allocations)
        free(*memory);
    buffer_free(&current->allocations);
}
