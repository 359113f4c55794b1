#include "layer/capture/queues.h"

#include "layer/capture/additions.h"
#include "layer/state.h"

static bool adds_profiling(const struct invocation *invocation) {
    return !layer_wants(OPTION_NO_DEVICE_TIMING) &&
           call_input(&invocation->call, ROLE_PROPERTIES)->tag != VALUE_OPAQUE &&
           !(call_queue_properties(&invocation->call) & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

static bool is_spoiled(struct invocation *invocation) {
    invocation->state = invocation->result ? invocation : NULL; /* which says that it has the flag */
    return !invocation->result;
}

void queues_before_create(struct invocation *invocation) {
    const struct value *given = call_input(&invocation->call, ROLE_PROPERTIES);
    if (!adds_profiling(invocation))
        return;
    if (invocation->call.function->id == API_clCreateCommandQueue) {
        additions_try(invocation, ROLE_FLAGS,
                      invocation_word(invocation, ROLE_FLAGS) | CL_QUEUE_PROFILING_ENABLE, is_spoiled);
        return;
    }
    size_t count = value_items(given), at = 0;
    uint64_t *list = invocation_alloc(invocation, (count + 3) * sizeof *list);
    if (!list)
        return;
    for (size_t i = 0; i < count + 3; i++)
        list[i] = value_item(given, i);
    while (at < count && list[at] != CL_QUEUE_PROPERTIES)
        at += 2;
    list[at] = CL_QUEUE_PROPERTIES;
    list[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    additions_try(invocation, ROLE_PROPERTIES, (uintptr_t)list, is_spoiled);
}

void queues_created(struct invocation *invocation) {
    const struct value *given = call_input(&invocation->call, ROLE_PROPERTIES);
    struct object *queue = handles_find((void *)invocation->result, OBJECT_QUEUE);
    if (!queue)
        return;
    queue->queue.context = invocation_pointer(invocation, ROLE_CONTEXT);
    queue->queue.device = handles_find(invocation_pointer(invocation, ROLE_DEVICE), OBJECT_DEVICE);
    queue->queue.out_of_order =
        call_queue_properties(&invocation->call) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->queue.hides_profiling = invocation->state;
    queue->queue.made_by = invocation->target;
    queue->queue.flags = call_number(&invocation->call, ROLE_FLAGS);
    if (given->tag == VALUE_LIST) {
        buffer_append(QUEUE_PROPERTIES(queue), given->list, given->count * sizeof *given->list);
        buffer_extend(QUEUE_PROPERTIES(queue), sizeof *given->list);
    }
}

void queues_property_set(struct invocation *invocation) {
    struct object *queue = invocation->queue;
    cl_command_queue_properties changed = invocation_word(invocation, ROLE_FLAGS),
                                *old = invocation_pointer(invocation, ROLE_RETURNED);
    if (!queue || !call_succeeded(&invocation->call))
        return;
    if (old && queue->queue.hides_profiling)
        *old &= ~CL_QUEUE_PROFILING_ENABLE;
    queue->queue.hides_profiling &= !(changed & CL_QUEUE_PROFILING_ENABLE);
    queue->queue.out_of_order |=
        (changed & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) && invocation_word(invocation, ROLE_ENABLE);
}

static bool asks_about_hidden(const struct invocation *invocation, cl_command_queue_info name) {
    return invocation->queue && invocation->queue->queue.hides_profiling &&
           invocation_word(invocation, ROLE_NAME) == name;
}

/* Drivers differ in how they give the list back, so a queue made as the program asked gives the answer. */
void queues_before_query(struct invocation *invocation) {
    const struct object *queue = invocation->queue;
    if (!asks_about_hidden(invocation, CL_QUEUE_PROPERTIES_ARRAY) || !queue->queue.device)
        return;
    uint64_t properties =
        QUEUE_PROPERTIES(queue)->size ? (uintptr_t)QUEUE_PROPERTIES(queue)->data : queue->queue.flags;
    uint64_t words[] = {(uintptr_t)queue->queue.context, (uintptr_t)queue->queue.device->handle, properties,
                        0};
    cl_command_queue twin =
        (cl_command_queue)api_functions[API_clCreateCommandQueue].invoke(queue->queue.made_by, words);
    if (!twin)
        return;
    invocation_set(invocation, ROLE_SUBJECT, (uintptr_t)twin);
    invocation_answer(invocation,
                      (cl_int)invocation->call.function->invoke(invocation->target, invocation->words));
    layer.cl->clReleaseCommandQueue(twin);
}

void queues_queried(struct invocation *invocation) {
    cl_command_queue_properties *answer = invocation_pointer(invocation, ROLE_VALUE);
    if (asks_about_hidden(invocation, CL_QUEUE_PROPERTIES) && answer && call_succeeded(&invocation->call))
        *answer &= ~CL_QUEUE_PROFILING_ENABLE;
}
