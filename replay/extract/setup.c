#include "replay/extract/setup.h"
#include "schema/lookup.h"
#include "schema/notes.h"

#include <inttypes.h>
#include <stdlib.h>

#define HOST_FLAGS \
    (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR)

struct device_copy {
    struct emitter *emitter;
    const struct needs *needs;
    struct trace *from;
};

static void copy_device(void *context, enum note note, const struct value *values) {
    const struct device_copy *copy = context;
    uint64_t id = value_as_number(values);
    if (!needs_has(copy->needs, OBJECT_DEVICE, id))
        return;
    emit_note(copy->emitter, note, values);
    emit_notes(copy->emitter, copy->from, NOTE_DEVICE_INFO, id);
    /* A trace of format 1 has this only in its environment, which may be left out. */
    emit_note(copy->emitter, NOTE_DEVICE_INFO,
              (struct value[NOTE_MAX_VALUES]){value_number(id), value_text("driver_variables"),
                                              value_number(trace_driver(copy->from, id).variables)});
}

void setup_session(struct emitter *emitter, const struct selection *selection, struct trace *devices,
                   bool hangs) {
    static const char *const IDENTIFYING[] = {"command", "host", "environment"};

    struct buffer derived = {0};
    for (size_t i = 0; i < COUNT_OF(IDENTIFYING); i++) {
        char *text = trace_text(selection->trace, IDENTIFYING[i]);
        store_set(emitter->store, IDENTIFYING[i], value_text(text));
        free(text);
    }
    buffer_printf(&derived, "extract of call%s %" PRIu64, selection->commands > 1 ? "s" : "",
                  selection->range.first);
    if (selection->commands > 1)
        buffer_printf(&derived, "..%" PRIu64, selection->range.last);
    store_set(emitter->store, "derived", value_text(buffer_text(&derived)));
    store_set(emitter->store, "options", value_text("no_device_timing"));
    store_set(emitter->store, "ended", value_text(hangs ? "abrupt" : "exit"));
    buffer_free(&derived);
    notes_read(selection->trace, NOTE_DEVICE, 0, copy_device,
               &(struct device_copy){emitter, &selection->needs, devices});
}

static void create_memory(struct emitter *emitter, struct call copy, const struct memory *memory) {
    struct call *call = &copy;
    uint64_t desc[DESC_COUNT];
    call_set(call, ROLE_FLAGS, value_number(call_number(call, ROLE_FLAGS) & ~HOST_FLAGS));
    if (!memory->parent)
        transfer_drop_initial(call, desc);
    emit_call(emitter, call);
}

static void create_program(struct emitter *emitter, struct trace *trace, const struct call *call) {

    struct payload payload = {0};
    struct buffer bytes = {0};
    emit_notes(emitter, trace, NOTE_SOURCE, call_result(call));
    emit_notes(emitter, trace, NOTE_ORIGIN, call_result(call));
    for (uint64_t i = 0;
         trace_payload(trace, call->id, DATA_INPUT, i, &payload) && trace_load(trace, &payload, &bytes); i++)
        emit_data(emitter, payload.data, bytes.data);
    emit_call(emitter, call);
    payload_free(&payload);
    buffer_free(&bytes);
}

static void build(struct emitter *emitter, struct trace *trace, const struct call *call) {
    uint64_t id = lookup_build(trace, call->id);
    emit_call(emitter, call);
    emit_notes(emitter, trace, NOTE_BUILD, call->id);
    emit_notes(emitter, trace, NOTE_BUILD_LOG, id);
    emit_notes(emitter, trace, NOTE_FILE, id);
    emit_notes(emitter, trace, NOTE_INCLUDE, id);
    emit_notes(emitter, trace, NOTE_PARSED, id);
    emit_notes(emitter, trace, NOTE_GAP, call->id);
}

static void create_kernel(struct emitter *emitter, const struct selection *selection,
                          const struct kernel *kernel) {
    if (!kernel || !needs_has(&selection->needs, OBJECT_KERNEL, kernel->id))
        return;
    emit_notes(emitter, selection->trace, NOTE_KERNEL, kernel->id);
    emit_notes(emitter, selection->trace, NOTE_PARAMETER, kernel->id);
    EMIT(emitter, API_clCreateKernel, kernel->id, value_number(kernel->program), value_text(kernel->name),
         VALUE_OF_OPAQUE);
}

/* For the calls that return no object. */
static bool is_needed_as_it_is(const struct selection *selection, const struct walk *walk) {
    const struct call *call = &walk->call;
    const struct kernel *kernel = objects_kernel(&walk->objects, call_number(call, ROLE_KERNEL));
    const struct value *created = &call->outputs[OUTPUT_CREATED];
    for (size_t i = 0; call->function->operation == OP_CREATE && i < value_items(created); i++)
        if (call_has(call, ROLE_DEVICE) && needs_has(&selection->needs, OBJECT_DEVICE, created->list[i]))
            return true;
    if (call->function->id == API_clSetProgramSpecializationConstant)
        return needs_has(&selection->needs, OBJECT_PROGRAM, call_number(call, ROLE_PROGRAM));
    return kernel && needs_has(&selection->needs, OBJECT_KERNEL, kernel->id) &&
           ((call->function->id == API_clSetKernelExecInfo &&
             call_input(call, ROLE_VALUE)->tag == VALUE_BYTES) ||
            (call->function->operation == OP_RELEASE && kernel->references == 1));
}

void setup_call(struct emitter *emitter, const struct selection *selection, const struct walk *walk) {
    struct call call = walk->call;
    const struct api_function *function = call.function;
    const struct value *created = &call.outputs[OUTPUT_CREATED];
    enum api_object type = memory_created_by(function) ? OBJECT_MEMORY : function->result;
    uint64_t id = call_result(&call);
    if (!call_succeeded(&call) || function->operation == OP_QUERY)
        return;
    if (function->operation == OP_BUILD && !type) {
        type = OBJECT_PROGRAM;
        id = call_number(&call, ROLE_PROGRAM);
    }
    for (size_t i = 0; function->id == API_clCreateKernelsInProgram && i < value_items(created); i++)
        create_kernel(emitter, selection, objects_kernel(&walk->objects, created->list[i]));
    if (type ? !needs_has(&selection->needs, type, id) : !is_needed_as_it_is(selection, walk))
        return;
    call_set(&call, ROLE_CALLBACK, VALUE_OF_NULL);
    call_set(&call, ROLE_USER_DATA, VALUE_OF_NULL);
    const struct memory *memory = type == OBJECT_MEMORY ? objects_memory(&walk->objects, id) : NULL;
    if (memory) {
        emit_notes(emitter, selection->trace, NOTE_ADDRESS, id);
        create_memory(emitter, call, memory);
    } else if (function->operation == OP_BUILD) {
        build(emitter, selection->trace, &call);
    } else if (type == OBJECT_PROGRAM) {
        create_program(emitter, selection->trace, &call);
    } else if (type == OBJECT_KERNEL) {
        create_kernel(emitter, selection, objects_kernel(&walk->objects, id));
    } else if (type != OBJECT_QUEUE || !table_get(&selection->queues, id)) {
        emit_call(emitter, &call);
    }
}

void setup_queue(struct emitter *emitter, const struct selection *selection, uint64_t id) {
    const struct queue *queue = table_get(&selection->queues, id);
    if (queue && !objects_queue(emit_objects(emitter), id))
        EMIT(emitter, API_clCreateCommandQueue, id, value_number(queue->context), value_number(queue->device),
             value_number(0), VALUE_OF_OPAQUE);
}

static bool same_bytes(const struct buffer *a, const struct buffer *b) {
    return a->size == b->size && !memcmp(buffer_text(a), buffer_text(b), a->size);
}

/* How a kernel is given pointers into one kind of memory. */
struct pointer_calls {
    enum api_id setter;
    uint64_t exec_info;
};

static struct pointer_calls pointer_calls_for(const struct emitter *emitter, uint64_t id) {
    const struct memory *memory = objects_memory(emit_objects(emitter), id);
    if (memory && memory->has_device_address)
        return (struct pointer_calls){API_clSetKernelArgDevicePointerEXT, KERNEL_EXEC_INFO_DEVICE_PTRS};
    if (memory && memory->kind == MEMORY_SVM)
        return (struct pointer_calls){API_clSetKernelArgSVMPointer, CL_KERNEL_EXEC_INFO_SVM_PTRS};
    return (struct pointer_calls){API_clSetKernelArgMemPointerINTEL, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL};
}

static void set_argument(struct emitter *emitter, uint64_t kernel, size_t index,
                         const struct argument *argument) {
    static const enum api_object HANDLES[ARGUMENT_QUEUE + 1] = {[ARGUMENT_MEMORY] = OBJECT_MEMORY,
                                                                [ARGUMENT_SAMPLER] = OBJECT_SAMPLER,
                                                                [ARGUMENT_QUEUE] = OBJECT_QUEUE};
    uint64_t pointer[] = {argument->id, argument->offset};
    uint64_t handle[] = {argument->kind == ARGUMENT_NULL ? OBJECT_MEMORY : HANDLES[argument->kind],
                         argument->id};
    if (argument->kind == ARGUMENT_POINTER)
        EMIT(emitter, pointer_calls_for(emitter, argument->id).setter, 0, value_number(kernel),
             value_number(index), value_list(pointer, 2));
    else
        EMIT(emitter, API_clSetKernelArg, 0, value_number(kernel), value_number(index),
             value_number(handle[0] ? sizeof(void *) : argument->size),
             handle[0]                          ? value_list(handle, 2)
             : argument->kind == ARGUMENT_BYTES ? value_bytes(argument->bytes.data, argument->bytes.size)
                                                : VALUE_OF_NULL);
}

static void set_indirect(struct emitter *emitter, const struct kernel *recorded) {
    struct buffer pairs = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&recorded->indirect, uint64_t); i++) {
        uint64_t pair[] = {BUFFER_ITEMS(&recorded->indirect, uint64_t)[i], 0};
        if (objects_memory(emit_objects(emitter), pair[0]))
            buffer_append(&pairs, pair, sizeof pair);
    }
    const uint64_t *list = BUFFER_ITEMS(&pairs, uint64_t);
    if (list)
        EMIT(emitter, API_clSetKernelExecInfo, 0, value_number(recorded->id),
             value_number(pointer_calls_for(emitter, list[0]).exec_info), value_number(pairs.size / 2),
             value_list(list, BUFFER_COUNT(&pairs, uint64_t)));
    buffer_free(&pairs);
}

void setup_arguments(struct emitter *emitter, const struct kernel *recorded) {
    const struct kernel *kernel = recorded ? objects_kernel(emit_objects(emitter), recorded->id) : NULL;
    for (size_t i = 0; kernel && i < kernel->count && i < recorded->count; i++) {
        const struct argument *wanted = &recorded->arguments[i], *has = &kernel->arguments[i];
        if (wanted->kind &&
            (has->kind != wanted->kind || has->id != wanted->id || has->offset != wanted->offset ||
             has->size != wanted->size || !same_bytes(&has->bytes, &wanted->bytes)))
            set_argument(emitter, kernel->id, i, wanted);
    }
    if (kernel && !same_bytes(&kernel->indirect, &recorded->indirect))
        set_indirect(emitter, recorded);
}

void setup_release(struct emitter *emitter, const struct memory *memory) {
    /* An allocation is kept: a stored pointer may still lead to it. */
    if (!memory_has_address(memory) && objects_memory(emit_objects(emitter), memory->id))
        EMIT(emitter, API_clReleaseMemObject, 0, value_number(memory->id));
}
