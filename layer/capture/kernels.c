#include "layer/capture/kernels.h"

#include "core/device/describe.h"
#include "core/model/effects.h"
#include "layer/capture/allocations.h"
#include "layer/capture/arguments.h"
#include "layer/capture/device_addresses.h"
#include "layer/capture/fine_grained.h"
#include "layer/capture/host_mirrors.h"
#include "layer/capture/host_pointers.h"
#include "layer/capture/snapshots.h"
#include "layer/transport/channel.h"

static bool describe_parameter(const struct object *kernel, cl_uint index) {
    const cl_icd_dispatch *cl = layer.cl;
    cl_uint address = 0, access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (cl->clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address,
                               &address, NULL) != CL_SUCCESS)
        return false;
    struct buffer name = {0}, type = {0};
    cl->clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access,
                           NULL);
    cl->clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                           &qualifiers, NULL);
    DESCRIBE(&name, cl->clGetKernelArgInfo, kernel->handle, index, CL_KERNEL_ARG_NAME);
    DESCRIBE(&type, cl->clGetKernelArgInfo, kernel->handle, index, CL_KERNEL_ARG_TYPE_NAME);
    struct value note[NOTE_MAX_VALUES] = {
        value_number(kernel->id), value_number(index),  value_text(name.data),   value_text(type.data),
        value_number(address),    value_number(access), value_number(qualifiers)};
    channel_note(NULL, NOTE_PARAMETER, note);
    kernel_describe_parameter(kernel->description, note);
    buffer_free(&name);
    buffer_free(&type);
    return true;
}

static void describe(struct object *kernel) {
    const cl_icd_dispatch *cl = layer.cl;
    struct buffer name = {0};
    cl_program handle = NULL;
    cl_uint count = 0;
    DESCRIBE(&name, cl->clGetKernelInfo, kernel->handle, CL_KERNEL_FUNCTION_NAME);
    cl->clGetKernelInfo(kernel->handle, CL_KERNEL_PROGRAM, sizeof handle, &handle, NULL);
    cl->clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    const struct object *program = handles_find(handle, OBJECT_PROGRAM);
    kernel->kernel.hides_option = program && program->program.hides_option;
    kernel->kernel.had_options = program && program->program.had_options;
    struct value note[NOTE_MAX_VALUES] = {value_number(kernel->id), value_id(program ? program->id : 0),
                                          value_id(program ? program->program.build : 0),
                                          value_text(buffer_text(&name)), value_number(count)};
    channel_note(NULL, NOTE_KERNEL, note);
    if (buffer_extend(KERNEL_MEMORY(kernel), count * sizeof(struct object *)) &&
        (kernel->description = kernel_new(note)))
        kernel->description->drops_bytes = true;
    kernel->kernel.described = kernel->description && cl->clGetKernelArgInfo;
    for (cl_uint i = 0; kernel->kernel.described && i < count; i++)
        kernel->kernel.described = describe_parameter(kernel, i);
    buffer_free(&name);
}

void kernels_created(struct invocation *invocation) {
    void **handles;
    struct object *kernel;
    if (invocation->call.function->id == API_clCreateKernelsInProgram) {
        for (size_t i = 0, count = arguments_created(invocation, &handles); i < count; i++)
            if ((kernel = handles_add(handles[i], OBJECT_KERNEL, handles_next_id(OBJECT_KERNEL))))
                describe(kernel);
    } else if ((kernel = handles_find((void *)invocation->result, OBJECT_KERNEL))) {
        describe(kernel);
        struct object *original = handles_find(invocation_pointer(invocation, ROLE_KERNEL), OBJECT_KERNEL);
        if (original && original->description && kernel->description) {
            kernel_copy_arguments(kernel->description, original->description);
            buffer_clear(KERNEL_MEMORY(kernel));
            buffer_append(KERNEL_MEMORY(kernel), KERNEL_MEMORY(original)->data,
                          KERNEL_MEMORY(original)->size);
        }
    }
}

static void note_system_pointer(const struct invocation *invocation) {
    channel_gap(invocation->call.id,
                "%s is given ordinary host memory (system SVM), whose extent is not known",
                invocation->call.function->name);
}

void kernels_argument_set(struct invocation *invocation) {
    const struct value *value = call_input(&invocation->call, ROLE_VALUE);
    struct object *kernel = invocation_subject(invocation);
    uint64_t index = invocation_word(invocation, ROLE_INDEX);
    if (invocation->call.status || !handles_argument(kernel, index))
        return;
    struct object **memory = &BUFFER_ITEMS(KERNEL_MEMORY(kernel), struct object *)[index];
    const void *given = invocation_pointer(invocation, ROLE_VALUE);
    kernel_apply(kernel->description, &invocation->call);
    *memory = NULL;
    if (invocation->call.function->id != API_clSetKernelArg) {
        if (!(*memory = device_addresses_resolve(invocation, given, NULL)) && given)
            note_system_pointer(invocation);
    } else if (value_item(value, 0) == OBJECT_MEMORY) {
        void *handle;
        memcpy(&handle, given, sizeof handle);
        handles_note_use(*memory = handles_find(handle, OBJECT_MEMORY));
    } else if (value_size(value) >= sizeof(void *) && fine_grained_any()) {
        fine_grained_find_pointers(value->bytes, value->count);
    }
}

void kernels_exec_info_set(struct invocation *invocation) {
    const struct value *value = call_input(&invocation->call, ROLE_VALUE);
    struct object *kernel = invocation_subject(invocation);
    if (!kernel || !kernel->description || !call_succeeded(&invocation->call))
        return;
    if (invocation_word(invocation, ROLE_NAME) == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM &&
        value_size(value) && value->bytes[0])
        note_system_pointer(invocation);
    kernel_apply(kernel->description, &invocation->call);
    if (value->tag != VALUE_LIST)
        return;
    KERNEL_MEMORY(kernel)->size = kernel->description->count * sizeof(struct object *);
    for (size_t i = 0; i < value->count / 2; i++) {
        struct object *memory = device_addresses_resolve(
            invocation, ((void **)invocation_pointer(invocation, ROLE_VALUE))[i], NULL);
        buffer_append(KERNEL_MEMORY(kernel), &memory, sizeof memory);
        if (value->list[2 * i] == ID_UNKNOWN)
            note_system_pointer(invocation);
    }
}

/* An object that has been replaced has another id, under which the kernel does not look for it. */
static void add_live(struct table *memories, const struct buffer *objects, const struct object *queue) {
    BUFFER_EACH (struct object *, item, objects) {
        struct object *memory = *item;
        if (memory && memory->type == OBJECT_MEMORY && memory->references > 0 &&
            memory->memory.context == queue->queue.context)
            table_put(memories, memory->id, &memory->memory.shape);
    }
}

static void find_effects(const struct object *queue, const struct object *kernel, struct effects *effects) {
    struct buffer allocations = {0};
    struct table memories = {0};
    if (!kernel->description || !queue)
        return;
    if (kernel->description->reaches_kinds)
        allocations_list(&allocations);
    add_live(&memories, KERNEL_MEMORY(kernel), queue);
    add_live(&memories, &allocations, queue);
    effects_of_launch(effects, kernel->description, &memories,
                      handles_id(queue->queue.context, OBJECT_CONTEXT));
    table_free(&memories, NULL);
    buffer_free(&allocations);
}

static struct object *object_of(const struct effect *effect) {
    return (struct object *)((uintptr_t)effect->memory - offsetof(struct object, memory.shape));
}

static bool watches_memory(void) {
    return fine_grained_any() || host_pointers_any() || layer_wants(OPTION_WATCH_HOST_MEMORY);
}

static const struct object *kernel_of(const struct invocation *invocation) {
    return handles_find(invocation_pointer(invocation, ROLE_KERNEL), OBJECT_KERNEL);
}

void kernels_before_launch(struct invocation *invocation) {
    invocation->needs_event = layer_wants(OPTION_SNAPSHOTS);
    if (watches_memory())
        kernels_before_run(invocation, kernel_of(invocation));
}

void kernels_before_run(struct invocation *invocation, const struct object *kernel) {
    if (!kernel || !watches_memory())
        return;
    struct effects effects = {0};
    struct object *pointed_to;
    find_effects(invocation->queue, kernel, &effects);
    EACH_EFFECT (effect, &effects) {
        fine_grained_before_use(invocation, object_of(effect));
        if (effect->access & ACCESS_READ)
            host_pointers_check(invocation, effect->memory);
        if ((effect->access & ACCESS_READ) && layer_wants(OPTION_WATCH_HOST_MEMORY))
            host_mirrors_check(invocation->call.id, effect->memory);
        invocation->needs_event |= (effect->access & ACCESS_WRITE) &&
                                   (effect->memory->flags & CL_MEM_USE_HOST_PTR) && host_pointers_any();
    }
    for (uint64_t cursor = 0; (pointed_to = fine_grained_next_pointed_to(&cursor));)
        fine_grained_before_use(invocation, pointed_to); /* which may show pointers to more */
    effects_free(&effects);
}

void kernels_launched(struct invocation *invocation) {
    bool takes_snapshots = layer_wants(OPTION_SNAPSHOTS) && layer_takes_data();
    if (takes_snapshots || watches_memory())
        kernels_running(invocation, kernel_of(invocation), takes_snapshots);
}

void kernels_running(const struct invocation *invocation, const struct object *kernel, bool takes_snapshots) {
    if (!kernel || !invocation->event || !(takes_snapshots || watches_memory()))
        return;
    struct effects effects = {0};
    struct object *pointed_to;
    find_effects(invocation->queue, kernel, &effects);
    EACH_EFFECT (effect, &effects) {
        if (effect->access & (ACCESS_WRITE | ACCESS_ASSUMED))
            fine_grained_written_by(invocation, object_of(effect));
        if (effect->access & ACCESS_WRITE)
            host_pointers_written(invocation, effect->memory);
    }
    for (uint64_t cursor = 0; (pointed_to = fine_grained_next_pointed_to(&cursor));)
        fine_grained_written_by(invocation, pointed_to);
    EACH_EFFECT (effect, &effects)
        if (takes_snapshots &&
            (effect->access & (ACCESS_WRITE | ACCESS_ASSUMED))) /* the writer drops the needless ones */
            snapshots_take(invocation, object_of(effect), effect->index);
    effects_free(&effects);
}
