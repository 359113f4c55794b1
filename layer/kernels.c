/* Hooks that describe new kernels, and follow which memory a launch can reach. */
#include "driver/describe.h"
#include "layer/allocations.h"
#include "layer/capture.h"
#include "layer/channel.h"
#include "layer/hooks.h"
#include "layer/shared.h"
#include "layer/snapshots.h"

static enum api_object object_taken(const struct slot *slot, const char *type) {
    if (!strcmp(type, "sampler_t"))
        return OBJECT_SAMPLER;
    if (!strcmp(type, "queue_t"))
        return OBJECT_QUEUE;
    bool memory = slot->address == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
                  slot->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                  (slot->qualifiers & CL_KERNEL_ARG_TYPE_PIPE) ||
                  (!strncmp(type, "image", 5) && slot->access != CL_KERNEL_ARG_ACCESS_NONE);
    return memory ? OBJECT_MEMORY : OBJECT_NONE;
}

static bool describe_parameter(const struct object *kernel, cl_uint index, struct slot *slot) {
    const cl_icd_dispatch *cl = layer.cl;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (cl->clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4, &slot->address,
                               NULL) != CL_SUCCESS)
        return false;
    struct buffer name = {0}, type = {0};
    cl->clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, 4, &slot->access, NULL);
    cl->clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                           &qualifiers, NULL);
    DESCRIBE(&name, cl->clGetKernelArgInfo, kernel->handle, index, CL_KERNEL_ARG_NAME);
    DESCRIBE(&type, cl->clGetKernelArgInfo, kernel->handle, index, CL_KERNEL_ARG_TYPE_NAME);
    slot->qualifiers = qualifiers;
    slot->takes = object_taken(slot, buffer_text(&type));
    CHANNEL_NOTE(NOTE_PARAMETER, value_number(kernel->id), value_number(index), value_text(name.data),
                 value_text(type.data), value_number(slot->address), value_number(slot->access),
                 value_number(qualifiers));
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
    CHANNEL_NOTE(NOTE_KERNEL, value_number(kernel->id), value_id(program ? program->id : 0),
                 value_id(program ? program->program.build : 0), value_text(buffer_text(&name)),
                 value_number(count));
    struct slot *slots = buffer_extend(KERNEL_SLOTS(kernel), count * sizeof *slots);
    kernel->kernel.described = slots && cl->clGetKernelArgInfo;
    for (cl_uint i = 0; kernel->kernel.described && i < count; i++)
        kernel->kernel.described = describe_parameter(kernel, i, &slots[i]);
    buffer_free(&name);
}

void kernels_created(struct invocation *invocation) {
    void **handles;
    struct object *kernel;
    if (invocation->call.function->id == API_clCreateKernelsInProgram) {
        for (size_t i = 0, count = capture_created(invocation, &handles); i < count; i++)
            if ((kernel = handles_add(handles[i], OBJECT_KERNEL, handles_next_id(OBJECT_KERNEL))))
                describe(kernel);
    } else if ((kernel = handles_find((void *)invocation->result, OBJECT_KERNEL))) {
        describe(kernel);
        struct object *original = handles_find(invocation_pointer(invocation, ROLE_KERNEL), OBJECT_KERNEL);
        kernel->kernel.reaches_kinds = original ? original->kernel.reaches_kinds : 0;
        for (size_t i = 0; original && i < COUNT_OF(kernel->owned); i++) {
            buffer_clear(&kernel->owned[i]);
            buffer_append(&kernel->owned[i], original->owned[i].data, original->owned[i].size);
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
    struct object *kernel = handles_find((void *)invocation->words[0], OBJECT_KERNEL);
    if (!kernel || invocation->call.status ||
        invocation->words[1] >= BUFFER_COUNT(KERNEL_SLOTS(kernel), struct slot))
        return;
    struct slot *slot = &BUFFER_ITEMS(KERNEL_SLOTS(kernel), struct slot)[invocation->words[1]];
    const void *given = invocation_pointer(invocation, ROLE_VALUE);
    slot->memory = NULL;
    if (invocation->call.function->id != API_clSetKernelArg) {
        if (!(slot->memory = allocations_find(given)) && given)
            note_system_pointer(invocation);
    } else if (value_item(value, 0) == OBJECT_MEMORY) {
        void *handle;
        memcpy(&handle, given, sizeof handle);
        slot->memory = handles_find(handle, OBJECT_MEMORY);
    } else if (value_size(value) >= sizeof(void *) && shared_any()) {
        shared_find_pointers(value->bytes, value->count);
    }
    slot->memory_id = slot->memory ? slot->memory->id : 0;
}

void kernels_exec_info_set(struct invocation *invocation) {
    const struct value *value = call_input(&invocation->call, ROLE_VALUE);
    struct object *kernel = handles_find((void *)invocation->words[0], OBJECT_KERNEL);
    if (!kernel || !call_succeeded(&invocation->call))
        return;
    if (invocation_word(invocation, ROLE_NAME) == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM &&
        value_size(value) && value->bytes[0])
        note_system_pointer(invocation);
    kernel->kernel.reaches_kinds = kernel_reaches_kinds(kernel->kernel.reaches_kinds, &invocation->call);
    if (value->tag != VALUE_LIST)
        return;
    buffer_clear(KERNEL_INDIRECT(kernel));
    for (size_t i = 0; i < value->count / 2; i++) {
        struct slot slot = {.memory =
                                allocations_find(((void **)invocation_pointer(invocation, ROLE_VALUE))[i]),
                            .memory_id = value->list[2 * i]};
        buffer_append(KERNEL_INDIRECT(kernel), &slot, sizeof slot);
        if (slot.memory_id == ID_UNKNOWN)
            note_system_pointer(invocation);
    }
}

typedef void visitor(struct invocation *invocation, struct object *memory, uint64_t index,
                     enum access access);

static bool names(const struct object *kernel, const struct object *memory) {
    for (size_t list = 0; list < COUNT_OF(kernel->owned); list++)
        for (size_t i = 0; i < BUFFER_COUNT(&kernel->owned[list], struct slot); i++)
            if (BUFFER_ITEMS(&kernel->owned[list], struct slot)[i].memory_id == memory->id)
                return true;
    return false;
}

/* The allocations that the kernel may reach by their kind alone. */
static void visit_unnamed(struct invocation *invocation, const struct object *kernel, visitor *visit) {
    struct buffer all = {0};
    allocations_list(&all);
    for (size_t i = 0; i < BUFFER_COUNT(&all, struct object *); i++) {
        struct object *memory = BUFFER_ITEMS(&all, struct object *)[i];
        if ((kernel->kernel.reaches_kinds >> memory->memory.shape.kind & 1) &&
            memory->memory.context == invocation->queue->queue.context && !names(kernel, memory))
            visit(invocation, memory, DATA_INDIRECT + memory->id, ACCESS_READ | ACCESS_WRITE);
    }
    buffer_free(&all);
}

static void visit_slots(struct invocation *invocation, visitor *visit) {
    struct object *kernel = handles_find(invocation_pointer(invocation, ROLE_KERNEL), OBJECT_KERNEL);
    for (size_t list = 0; kernel && list < COUNT_OF(kernel->owned); list++) {
        for (size_t i = 0; i < BUFFER_COUNT(&kernel->owned[list], struct slot); i++) {
            const struct slot *slot = &BUFFER_ITEMS(&kernel->owned[list], struct slot)[i];
            struct object *memory = slot->memory;
            if (memory && memory->type == OBJECT_MEMORY && memory->id == slot->memory_id &&
                memory->references > 0)
                visit(
                    invocation, memory,
                    &kernel->owned[list] == KERNEL_SLOTS(kernel) ? i : DATA_INDIRECT + memory->id,
                    kernel_access(slot->address, slot->access, slot->qualifiers, memory->memory.shape.flags));
        }
    }
    if (kernel && kernel->kernel.reaches_kinds && invocation->queue)
        visit_unnamed(invocation, kernel, visit);
}

/* Storing one may show pointers to more. */
static void visit_pointed_to(struct invocation *invocation, visitor *visit) {
    struct object *allocation;
    for (uint64_t cursor = 0; (allocation = shared_next_pointed_to(&cursor));)
        visit(invocation, allocation, 0, ACCESS_READ | ACCESS_WRITE);
}

static void before_use(struct invocation *invocation, struct object *memory, uint64_t index,
                       enum access access) {
    (void)index, (void)access;
    shared_before_use(invocation, memory);
}

static void after_use(struct invocation *invocation, struct object *memory, uint64_t index,
                      enum access access) {
    (void)index;
    if (access & (ACCESS_WRITE | ACCESS_ASSUMED))
        shared_written_by(invocation, memory);
}

static void snapshot(struct invocation *invocation, struct object *memory, uint64_t index,
                     enum access access) {
    if (access & ACCESS_WRITE)
        snapshots_take(invocation, memory, index);
}

void kernels_before_launch(struct invocation *invocation) {
    invocation->needs_event = layer_wants(OPTION_SNAPSHOTS);
    if (shared_any()) {
        visit_slots(invocation, before_use);
        visit_pointed_to(invocation, before_use);
    }
}

void kernels_launched(struct invocation *invocation) {
    if (!invocation->event)
        return;
    if (shared_any()) {
        visit_slots(invocation, after_use);
        visit_pointed_to(invocation, after_use);
    }
    if (layer_wants(OPTION_SNAPSHOTS) && layer_takes_data() && invocation->queue)
        visit_slots(invocation, snapshot);
}
