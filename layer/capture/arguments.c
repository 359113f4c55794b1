#include "layer/capture/arguments.h"

#include "layer/capture/device_addresses.h"
#include "layer/capture/mappings.h"
#include "layer/capture/readable.h"
#include "layer/state.h"

/* Longer arrays are taken to be mistakes, and are recorded as opaque. */
enum { MOST_ITEMS = 1 << 20, MOST_PROPERTIES = 4096, MOST_BYTES = 1 << 20, LONGEST_ANSWER = 128 };

static uint64_t id_of(struct invocation *invocation, const void *handle, enum api_object type) {
    uint64_t id = handles_id(handle, type);
    invocation->unknown |= id == ID_UNKNOWN;
    return id;
}

/* A copy of the words, `spread` times as long, or NULL. */
static uint64_t *copy_words(struct invocation *invocation, const void *from, size_t count, size_t spread) {
    uint64_t *copy = count <= MOST_ITEMS && readable_bytes(from, count * 8)
                         ? invocation_alloc(invocation, count * 8 * spread)
                         : NULL;
    return copy ? memcpy(copy, from, count * 8) : NULL;
}

static struct value list_of(const uint64_t *list, size_t count) {
    return list ? value_list(list, count) : VALUE_OF_OPAQUE;
}

static struct value pair_of(struct invocation *invocation, uint64_t first, uint64_t second) {
    uint64_t *pair = invocation_alloc(invocation, 2 * sizeof *pair);
    return list_of(pair ? memcpy(pair, (uint64_t[]){first, second}, 2 * sizeof *pair) : NULL, 2);
}

static struct value bytes_of(const void *from, size_t size) {
    return size <= MOST_BYTES && readable_bytes(from, size) ? value_bytes(from, size) : VALUE_OF_OPAQUE;
}

static struct value string_of(const char *text) {
    for (size_t length = 0; length < MOST_BYTES && readable_bytes(text + length, 1); length++)
        if (!text[length])
            return value_bytes(text, length);
    return VALUE_OF_OPAQUE;
}

static struct value strings_of(struct invocation *invocation, const char *const *strings, size_t count) {
    size_t size = 0;
    if (count > MOST_ITEMS || !readable_bytes(strings, count * sizeof *strings))
        return VALUE_OF_OPAQUE;
    for (size_t i = 0; i < count; i++) {
        struct value one = string_of(strings[i]);
        if (one.tag != VALUE_BYTES)
            return VALUE_OF_OPAQUE;
        size += one.count + 1;
    }
    char *all = invocation_alloc(invocation, size), *at = all;
    for (size_t i = 0; all && i < count; i++)
        at = stpcpy(at, strings[i]) + 1;
    return all ? value_bytes(all, size) : VALUE_OF_OPAQUE;
}

static struct value handles_of(struct invocation *invocation, const void *from, size_t count,
                               enum api_object type) {
    uint64_t *ids = copy_words(invocation, from, count, 1);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = id_of(invocation, (void *)ids[i], type);
    return list_of(ids, count);
}

static struct value sync_points_of(struct invocation *invocation, const cl_uint *points, size_t count) {
    uint64_t *list = count <= MOST_ITEMS && readable_bytes(points, count * sizeof *points)
                         ? invocation_alloc(invocation, count * 8)
                         : NULL;
    for (size_t i = 0; list && i < count; i++)
        list[i] = points[i];
    return list_of(list, count);
}

static struct value properties_of(struct invocation *invocation, const uint64_t *list) {
    size_t count = 0;
    while (count < MOST_PROPERTIES && readable_bytes(list + count, 8) && list[count])
        count += 2;
    uint64_t *copy = count < MOST_PROPERTIES && readable_bytes(list + count, 8)
                         ? copy_words(invocation, list, count, 1)
                         : NULL;
    for (size_t i = 0; copy && i < count; i += 2)
        if (copy[i] == CL_CONTEXT_PLATFORM)
            copy[i + 1] = id_of(invocation, (void *)copy[i + 1], OBJECT_PLATFORM);
    return list_of(copy, count);
}

/* The scheme says how long the list is. One that is malformed is kept as far as its scheme reaches. */
static struct value partition_of(struct invocation *invocation, const uint64_t *list) {
    if (!readable_bytes(list, 8))
        return VALUE_OF_OPAQUE;
    size_t count = 1;
    uint64_t scheme = list[0], end = scheme == CL_DEVICE_PARTITION_BY_NAMES_EXT ? UINT64_MAX : 0;
    if (scheme == CL_DEVICE_PARTITION_BY_COUNTS || scheme == CL_DEVICE_PARTITION_BY_COUNTS_EXT || end) {
        while (count < MOST_PROPERTIES && readable_bytes(list + count, 8) && list[count] != end)
            count++;
        count += 2;
    } else if (scheme) {
        count = 3;
    }
    while (!readable_bytes(list, count * 8))
        count--;
    return list_of(copy_words(invocation, list, count, 1), count);
}

static struct value image_desc_of(struct invocation *invocation, const cl_image_desc *desc) {
    uint64_t *fields =
        readable_bytes(desc, sizeof *desc) ? invocation_alloc(invocation, DESC_COUNT * 8) : NULL;
    if (fields)
        memcpy(fields,
               (uint64_t[DESC_COUNT]){desc->image_type, desc->image_width, desc->image_height,
                                      desc->image_depth, desc->image_array_size, desc->image_row_pitch,
                                      desc->image_slice_pitch, desc->num_mip_levels, desc->num_samples,
                                      id_of(invocation, desc->buffer, OBJECT_MEMORY)},
               DESC_COUNT * 8);
    return list_of(fields, DESC_COUNT);
}

static struct value pointer_of(struct invocation *invocation, const char *pointer) {
    const struct api_function *function = invocation->call.function;
    uint64_t offset;
    const struct object *allocation = device_addresses_resolve(invocation, pointer, &offset);
    /* What is mapped is the host's for the time being, and so is anything that a new object copies. */
    bool on_host = allocation &&
                   ((function->operation == OP_COPY && !allocation->memory.fine_grained &&
                     mappings_hold(allocation, pointer)) ||
                    (function->operation == OP_CREATE && allocation->memory.shape.kind != MEMORY_USM_DEVICE &&
                     !(invocation_word(invocation, ROLE_FLAGS) & CL_MEM_USE_HOST_PTR)));
    if (!allocation || on_host)
        return VALUE_OF_OPAQUE;
    return pair_of(invocation, allocation->id, offset);
}

static struct value pointers_of(struct invocation *invocation, const void *from, size_t count) {
    uint64_t *pairs = copy_words(invocation, from, count, 2);
    for (size_t i = count; pairs && i-- > 0;) {
        uint64_t address = pairs[i];
        const struct object *allocation =
            device_addresses_resolve(invocation, (void *)address, &pairs[2 * i + 1]);
        pairs[2 * i] = allocation ? allocation->id : address ? ID_UNKNOWN : 0;
    }
    return list_of(pairs, 2 * count);
}

/* With no argument information, the bytes of a live handle are taken for that handle. A buffer parameter
 * accepts NULL and a number does not, which tells those two apart; the program's own call comes next, and
 * overrides it. */
static enum api_object guess_type(struct invocation *invocation, const void *handle) {
    const struct object *memory = handles_find(handle, OBJECT_MEMORY),
                        *sampler = handles_find(handle, OBJECT_SAMPLER);
    if (sampler && sampler->references > 0)
        return OBJECT_SAMPLER;
    if (!memory || memory->references <= 0 || memory_is_allocation(&memory->memory.shape))
        return OBJECT_NONE;
    bool is_number = memory->memory.shape.kind <= MEMORY_SUB_BUFFER &&
                     layer.cl->clSetKernelArg((cl_kernel)invocation_word(invocation, ROLE_SUBJECT),
                                              invocation_word(invocation, ROLE_INDEX), sizeof handle,
                                              NULL) == CL_INVALID_ARG_VALUE;
    return is_number ? OBJECT_NONE : OBJECT_MEMORY;
}

static struct value argument_of(struct invocation *invocation, const void *from, size_t size) {
    struct value bytes = bytes_of(from, size);
    struct object *kernel = value_size(&bytes) == sizeof(void *) ? invocation_subject(invocation) : NULL;
    const struct argument *argument = handles_argument(kernel, invocation_word(invocation, ROLE_INDEX));
    if (!argument)
        return bytes;
    void *handle;
    memcpy(&handle, from, sizeof handle);
    enum api_object type = kernel->kernel.described ? argument->takes : guess_type(invocation, handle);
    /* Drivers give the name of a typedef, so a type that is no number may be a sampler's. */
    const struct object *sampler = !type && argument_element(argument).type == ELEMENT_BYTES
                                       ? handles_find(handle, OBJECT_SAMPLER)
                                       : NULL;
    if (sampler && sampler->references > 0)
        type = OBJECT_SAMPLER;
    return type ? pair_of(invocation, type, id_of(invocation, handle, type)) : bytes;
}

static struct value color_of(const struct invocation *invocation, const void *color) {
    const struct object *image = handles_find(invocation_pointer(invocation, ROLE_DST), OBJECT_MEMORY);
    return bytes_of(color, image && image->memory.shape.order == CL_DEPTH ? 4 : 16);
}

static struct value pointed_to(struct invocation *invocation, const struct api_parameter *parameter,
                               const void *pointer) {
    size_t length =
        parameter->length_at < 0 ? parameter->fixed_length : invocation->words[parameter->length_at];
    const cl_image_format *format = pointer;
    uint64_t name;
    switch (parameter->kind) {
    case KIND_HANDLES:
        return handles_of(invocation, pointer, length, parameter->object);
    case KIND_SIZES:
        if (length > 3 && invocation->call.function->operation == OP_LAUNCH)
            return VALUE_OF_OPAQUE;
        return list_of(copy_words(invocation, pointer, length, 1), length);
    case KIND_SYNC_POINTS:
        return sync_points_of(invocation, pointer, length);
    case KIND_STRING:
        return string_of(pointer);
    case KIND_STRINGS:
        return strings_of(invocation, pointer, length);
    case KIND_BYTES:
        return bytes_of(pointer, length);
    case KIND_COLOR:
        return color_of(invocation, pointer);
    case KIND_PROPERTIES:
        return properties_of(invocation, pointer);
    case KIND_PARTITION:
        return partition_of(invocation, pointer);
    case KIND_FORMAT:
        if (!readable_bytes(format, sizeof *format))
            return VALUE_OF_OPAQUE;
        return pair_of(invocation, format->image_channel_order, format->image_channel_data_type);
    case KIND_IMAGE_DESC:
        return image_desc_of(invocation, pointer);
    case KIND_POINTER:
        return pointer_of(invocation, pointer);
    case KIND_POINTERS:
        return pointers_of(invocation, pointer, length);
    case KIND_MAPPING:
        name = mappings_call(invocation_pointer(invocation, ROLE_DST), pointer);
        return name ? value_number(name) : VALUE_OF_OPAQUE;
    case KIND_ARGUMENT:
        return argument_of(invocation, pointer, length);
    case KIND_EXEC_INFO:
        name = invocation_word(invocation, ROLE_NAME);
        if (length % 8 == 0 &&
            (name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
             name == KERNEL_EXEC_INFO_DEVICE_PTRS))
            return pointers_of(invocation, pointer, length / 8);
        return bytes_of(pointer, length);
    default:
        return VALUE_OF_OPAQUE;
    }
}

void arguments_capture(struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;
    for (int i = 0; i < function->count; i++) {
        const struct api_parameter *parameter = &function->parameters[i];
        uint64_t word = invocation->words[i];
        struct value *value = &invocation->call.inputs[i];
        if (parameter->kind <= KIND_BITS)
            *value = value_number(parameter->width == 4 ? (uint32_t)word : word);
        else if (!word)
            *value = VALUE_OF_NULL;
        else if (parameter->kind == KIND_HANDLE)
            *value = value_number(id_of(invocation, (void *)word, parameter->object));
        else
            *value = pointed_to(invocation, parameter, (void *)word);
    }
    if (function->positions[ROLE_QUEUE])
        invocation->queue = handles_find(invocation_pointer(invocation, ROLE_QUEUE), OBJECT_QUEUE);
    /* The count of handles is needed even if the program does not ask for it. */
    if (function->positions[ROLE_CREATED] && invocation_word(invocation, ROLE_CREATED) &&
        !invocation_word(invocation, ROLE_RETURNED))
        invocation_set(invocation, ROLE_RETURNED, (uintptr_t)invocation_alloc(invocation, sizeof(cl_uint)));
    if (function->operation == OP_QUERY && invocation_word(invocation, ROLE_VALUE) &&
        !invocation_word(invocation, ROLE_RETURNED)) {
        size_t *size = invocation_alloc(invocation, sizeof *size);
        if (size)
            *size = SIZE_MAX;
        invocation_set(invocation, ROLE_RETURNED, (uintptr_t)size);
    }
}

void arguments_capture_result(struct invocation *invocation) {
    struct call *call = &invocation->call;
    enum api_object type = call->function->operation == OP_ALLOCATE ? OBJECT_MEMORY : call->function->result;
    if (!invocation->result)
        return;
    call->outputs[OUTPUT_RESULT] = VALUE_OF_OPAQUE;
    if (!type)
        return;
    uint64_t id = type == OBJECT_EVENT ? call->id : handles_next_id(type);
    handles_add((void *)invocation->result, type, id);
    call->outputs[OUTPUT_RESULT] = value_number(id);
}

size_t arguments_created(const struct invocation *invocation, void ***handles) {
    const struct api_function *function = invocation->call.function;
    const cl_uint *returned = invocation_pointer(invocation, ROLE_RETURNED);
    if (!(*handles = invocation_pointer(invocation, ROLE_CREATED)) || !returned ||
        !call_succeeded(&invocation->call))
        return 0;
    uint64_t room = invocation->words[function->parameters[api_position(function, ROLE_CREATED)].length_at];
    return *returned < room ? *returned : room;
}

void arguments_capture_answers(struct invocation *invocation) {
    struct call *call = &invocation->call;
    uint64_t *numbers = call_succeeded(call) ? invocation_alloc(invocation, 2 * sizeof *numbers) : NULL;
    size_t count = 0;
    for (int i = 0; numbers && i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        void *pointer = (void *)invocation->words[i];
        if (call->inputs[i].tag == VALUE_NULL)
            continue;
        if (parameter->kind == KIND_NEW_NUMBER && count < 2) {
            numbers[count++] = parameter->width == 4 ? *(cl_uint *)pointer : *(uint64_t *)pointer;
            call->outputs[OUTPUT_NUMBERS] = value_list(numbers, count);
        } else if (parameter->kind == KIND_INFO) {
            const size_t *returned = invocation_pointer(invocation, ROLE_RETURNED);
            size_t size = returned ? *returned : SIZE_MAX;
            if (size <= LONGEST_ANSWER && size <= invocation->words[parameter->length_at])
                call->outputs[OUTPUT_INFO] = value_bytes(pointer, size);
        } else if (parameter->kind == KIND_NEW_HANDLES) {
            void **handles;
            size_t created = arguments_created(invocation, &handles);
            call->outputs[OUTPUT_CREATED] = handles_of(invocation, handles, created, parameter->object);
        }
    }
}
