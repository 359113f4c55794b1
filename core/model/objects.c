#include "core/model/objects.h"

#include <stdlib.h>

struct live_memory {
    struct memory shape;
    uint64_t references, children;
};

const struct memory *objects_memory(const struct objects *objects, uint64_t id) {
    return table_get(&objects->memories, id);
}

const struct kernel *objects_kernel(const struct objects *objects, uint64_t id) {
    return table_get(&objects->kernels, id);
}

const struct queue *objects_queue(const struct objects *objects, uint64_t id) {
    return table_get(&objects->queues, id);
}

const struct mapping *objects_mapping(const struct objects *objects, uint64_t id) {
    return table_get(&objects->mappings, id);
}

static void let_reach_variables(const struct objects *objects, struct kernel *kernel) {
    if (table_get(&objects->with_variables, kernel->program))
        kernel->reaches_kinds |= 1U << MEMORY_VARIABLE;
}

void objects_note(struct objects *objects, enum note note, const struct value *values) {
    if (note != NOTE_KERNEL && note != NOTE_PARAMETER)
        return;
    struct kernel *kernel = table_get(&objects->kernels, value_as_number(&values[0]));
    if (note == NOTE_PARAMETER && kernel)
        kernel_describe_parameter(kernel, values);
    if (note != NOTE_KERNEL || kernel || !(kernel = kernel_new(values)))
        return;
    let_reach_variables(objects, kernel);
    if (!table_put(&objects->kernels, kernel->id, kernel))
        kernel_free(kernel);
}

static void create_memory(struct objects *objects, const struct call *call) {
    struct live_memory *parent = table_get(&objects->memories, memory_parent_of(call));
    struct live_memory *memory = table_add(&objects->memories, call_result(call), sizeof *memory);
    if (!memory)
        return;
    memory_describe(call, call_result(call), parent ? &parent->shape : NULL, &memory->shape);
    memory->references = 1;
    if (parent)
        parent->children++;
    if (memory->shape.kind != MEMORY_VARIABLE)
        return;
    struct kernel *kernel;
    table_put(&objects->with_variables, memory->shape.program, objects);
    for (size_t cursor = 0; (kernel = table_next(&objects->kernels, &cursor));)
        let_reach_variables(objects, kernel);
}

static void release_memory(struct objects *objects, uint64_t id, uint64_t call) {
    struct live_memory *memory = table_get(&objects->memories, id);
    if (!memory || !memory->references || --memory->references)
        return;
    if (objects->on_release)
        objects->on_release(objects->context, &memory->shape, call);
    while (memory && !memory->references && !memory->children) {
        struct live_memory *parent = table_get(&objects->memories, memory->shape.parent);
        if (objects->on_destroy)
            objects->on_destroy(objects->context, &memory->shape, call);
        free(table_remove(&objects->memories, memory->shape.id));
        if ((memory = parent))
            parent->children--;
    }
}

static void apply_to_memory(struct objects *objects, const struct call *call) {
    const struct value *freed = call_input(call, ROLE_OBJECTS);
    struct live_memory *memory;
    struct mapping *mapping;
    struct transfer transfer;
    if (memory_created_by(call->function))
        create_memory(objects, call);
    else if (call->function->id == API_clReleaseMemObject)
        release_memory(objects, call_number(call, ROLE_SUBJECT), call->id);
    else if (call->function->id == API_clRetainMemObject &&
             (memory = table_get(&objects->memories, call_number(call, ROLE_SUBJECT))))
        memory->references++;
    else if (call->function->operation == OP_MAP && objects_transfer(objects, call, &transfer) &&
             (mapping = table_add(&objects->mappings, call->id, sizeof *mapping)))
        *mapping = (struct mapping){transfer.src, call_number(call, ROLE_FLAGS)};
    else if (call->function->operation == OP_UNMAP)
        free(table_remove(&objects->mappings, call_number(call, ROLE_MAPPING)));
    else if (call->function->operation == OP_FREE &&
             !call_has(call, ROLE_CALLBACK)) /* else that frees them */
        for (size_t i = 0; i < value_items(freed); i += 2)
            release_memory(objects, freed->list[i], call->id);
}

static void apply_to_kernel(struct objects *objects, const struct call *call, struct kernel *kernel) {
    struct kernel *clone;
    if (call->function->operation == OP_SET_ARGUMENT || call->function->id == API_clSetKernelExecInfo)
        kernel_apply(kernel, call);
    else if (call->function->operation == OP_RETAIN)
        kernel->references++;
    else if (call->function->operation == OP_RELEASE && !--kernel->references)
        kernel_free(table_remove(&objects->kernels, kernel->id));
    else if (call->function->id == API_clCloneKernel &&
             (clone = table_get(&objects->kernels, call_result(call))) && clone != kernel)
        kernel_copy_arguments(clone, kernel);
}

void objects_apply(struct objects *objects, const struct call *call) {
    if (!call_succeeded(call))
        return;
    struct kernel *kernel = table_get(&objects->kernels, call_number(call, ROLE_KERNEL));
    struct queue *queue;
    if (kernel) {
        apply_to_kernel(objects, call, kernel);

    } else if (call->function->result == OBJECT_QUEUE) {
        if ((queue = table_add(&objects->queues, call_result(call), sizeof *queue)))
            *queue = (struct queue){call_result(call), call_number(call, ROLE_CONTEXT),
                                    call_number(call, ROLE_DEVICE), call_queue_properties(call), 1};
    } else if (call->function->id == API_clRetainCommandQueue ||
               call->function->id == API_clReleaseCommandQueue) {
        if ((queue = table_get(&objects->queues, call_number(call, ROLE_QUEUE))) && queue->references)
            queue->references += call->function->operation == OP_RETAIN ? 1 : -1;
    } else if (call->function->id == API_clSetCommandQueueProperty) {
        if ((queue = table_get(&objects->queues, call_number(call, ROLE_QUEUE))) &&
            call_number(call, ROLE_ENABLE))
            queue->properties |= call_number(call, ROLE_FLAGS);
    } else {
        apply_to_memory(objects, call);
    }
}

void objects_free(struct objects *objects) {
    table_free(&objects->memories, free);
    table_free(&objects->kernels, kernel_free);
    table_free(&objects->queues, free);
    table_free(&objects->mappings, free);
    table_free(&objects->with_variables, NULL);
}

bool objects_transfer(const struct objects *objects, const struct call *call, struct transfer *out) {
    enum api_operation operation = call->function->operation;
    if (operation == OP_UNMAP) {
        const struct mapping *mapping = objects_mapping(objects, call_number(call, ROLE_MAPPING));
        if (mapping)
            *out = (struct transfer){transfer_on_host(&mapping->region, NULL, 0, 0), mapping->region};
        return mapping;
    }
    if (memory_created_by(call->function)) {
        struct memory created;
        return memory_describe(call, call_result(call), objects_memory(objects, memory_parent_of(call)),
                               &created) &&
               transfer_describe_initial(call, &created, out);
    }
    if (operation != OP_COPY && operation != OP_FILL && operation != OP_MAP)
        return false;
    uint64_t src_id = transfer_memory(call, ROLE_SRC), dst_id = transfer_memory(call, ROLE_DST);
    const struct memory *src = objects_memory(objects, src_id), *dst = objects_memory(objects, dst_id);
    return !src == !src_id && !dst == !dst_id && transfer_describe(call, src, dst, out);
}

const struct kernel *objects_launched(const struct objects *objects, const struct call *call) {
    return call->function->operation == OP_LAUNCH && call_accepted(call)
               ? objects_kernel(objects, call_number(call, ROLE_KERNEL))
               : NULL;
}
