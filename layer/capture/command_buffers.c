#include "layer/capture/command_buffers.h"

#include "layer/capture/allocations.h"
#include "layer/capture/implied_calls.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"

#include <stdio.h>
#include <stdlib.h>

static struct object *first_queue(const struct api_function *function, const uint64_t *words) {
    void *const *queues = (void *const *)words[api_position(function, ROLE_OBJECTS)];
    return queues && readable_bytes(queues, sizeof *queues) ? handles_find(*queues, OBJECT_QUEUE) : NULL;
}

/* A call on a bad handle fails whatever its version, so the last one serves to record it. */
struct command_buffer_support command_buffers_support_of(const struct api_function *function,
                                                         const uint64_t *words) {
    static _Thread_local struct command_buffer_support last;
    bool creates = function->operation == OP_CREATE;
    const struct object *object =
        creates
            ? first_queue(function, words)
            : handles_find((void *)words[api_position(function, ROLE_COMMAND_BUFFER)], OBJECT_COMMAND_BUFFER);
    if (object && !creates)
        last = object->command_buffer.support;
    else if (object && object->queue.device)
        last = command_buffers_support(layer.cl, object->queue.device->handle);
    return last;
}

struct recorded_commands *command_buffers_commands(const struct invocation *invocation) {
    const struct object *buffer =
        handles_find(invocation_pointer(invocation, ROLE_COMMAND_BUFFER), OBJECT_COMMAND_BUFFER);
    return buffer ? buffer->command_buffer.commands : NULL;
}

void command_buffers_created(struct invocation *invocation) {
    struct object *buffer = handles_find((void *)invocation->result, OBJECT_COMMAND_BUFFER),
                  *queue = first_queue(invocation->call.function, invocation->words);
    if (!buffer)
        return;
    buffer->command_buffer.support = command_buffers_support_of(invocation->call.function, invocation->words);
    if (value_items(call_input(&invocation->call, ROLE_OBJECTS)) > 1)
        channel_gap(invocation->call.id, "the command buffer has several queues");
    else if (queue && (buffer->command_buffer.commands = calloc(1, sizeof(struct recorded_commands))))
        implied_calls_retain(invocation, buffer->command_buffer.commands->queue = queue);
}

static void hold(const struct invocation *invocation, struct recorded_command *command, size_t slot,
                 struct object *object) {
    struct object **held = slot < BUFFER_COUNT(&command->held, struct object *)
                               ? &BUFFER_ITEMS(&command->held, struct object *)[slot]
                               : NULL;
    if (!held || *held == object)
        return;
    implied_calls_retain(invocation, object);
    implied_calls_release(invocation, *held);
    *held = object;
}

static struct object *find_sampler(uint64_t id) {
    struct buffer samplers = {0};
    struct object *found = NULL;
    handles_list(OBJECT_SAMPLER, &samplers);
    BUFFER_EACH (struct object *, sampler, &samplers)
        found = (*sampler)->id == id ? *sampler : found;
    buffer_free(&samplers);
    return found;
}

void command_buffers_hold_argument(const struct invocation *invocation, struct recorded_command *launch,
                                   size_t index) {
    const struct argument *argument = handles_argument(launch->kernel, index);
    if (argument)
        hold(invocation, launch, index,
             argument->kind == ARGUMENT_SAMPLER ? find_sampler(argument->id)
             : argument->kind == ARGUMENT_MEMORY
                 ? BUFFER_ITEMS(KERNEL_MEMORY(launch->kernel), struct object *)[index]
                 : NULL);
}

static void keep_launch(const struct invocation *invocation, struct recorded_command *command) {
    const struct object *kernel = handles_find(invocation_pointer(invocation, ROLE_KERNEL), OBJECT_KERNEL);
    if (!kernel || !(command->kernel = implied_calls_clone(invocation, kernel)) ||
        !command->kernel->description) {
        channel_gap(invocation->call.id, "the arguments of a launch in a command buffer could not be kept");
        return;
    }
    call_set(&command->enqueue.call, ROLE_KERNEL, value_number(command->kernel->id));
    buffer_extend(&command->held, command->kernel->description->count * sizeof(struct object *));
    for (size_t i = 0; i < command->kernel->description->count; i++)
        command_buffers_hold_argument(invocation, command, i);
}

static void keep_transfer(const struct invocation *invocation, struct recorded_command *command) {
    static const enum api_role SIDES[] = {ROLE_SRC, ROLE_DST};
    buffer_extend(&command->held, COUNT_OF(SIDES) * sizeof(struct object *));
    for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
        const struct value *side = call_input(&invocation->call, SIDES[i]);
        void *word = invocation_pointer(invocation, SIDES[i]);
        struct object *memory =
            side->tag == VALUE_LIST ? allocations_find(word) : handles_find(word, OBJECT_MEMORY);
        if (side->tag == VALUE_OPAQUE)
            channel_gap(invocation->call.id, "a command buffer copies to or from the host's own memory");
        handles_note_use(memory);
        hold(invocation, command, i, memory);
    }
}

/* A barrier orders only the buffer's own commands, so it becomes a marker that names them. */
static enum api_id counterpart(const struct api_function *function) {
    const char *stem = function->name + strlen("clCommand");
    char name[64];
    snprintf(name, sizeof name, "clEnqueue%.*s", (int)(strlen(stem) - strlen("KHR")), stem);
    return function->id == API_clCommandBarrierWithWaitListKHR ? API_clEnqueueMarkerWithWaitList
                                                               : api_find(name)->id;
}

static void place(struct recorded_commands *commands, struct recorded_command *command,
                  const struct invocation *invocation) {
    const struct value *points = call_input(&invocation->call, ROLE_SYNC_POINTS);
    const cl_uint *own_point = invocation_pointer(invocation, ROLE_RETURNED);
    bool is_barrier = invocation->call.function->id == API_clCommandBarrierWithWaitListKHR;
    size_t count = BUFFER_COUNT(&commands->list, struct recorded_command *);
    for (size_t i = 0; i < value_items(points); i++) {
        size_t found = (uintptr_t)table_get(&commands->by_point, 1 + points->list[i]);
        if (found--)
            buffer_append(&command->after, &found, sizeof found);
    }
    if (commands->barrier)
        buffer_append(&command->after, &(size_t){commands->barrier - 1}, sizeof(size_t));
    for (size_t i = 0; is_barrier && !value_items(points) && i < count; i++)
        buffer_append(&command->after, &i, sizeof i);
    buffer_append(&commands->list, &command, sizeof command);
    commands->barrier = is_barrier ? count + 1 : commands->barrier;
    if (own_point)
        table_put(&commands->by_point, 1 + (uint64_t)*own_point, (void *)(count + 1));
}

void command_buffers_recorded(struct invocation *invocation) {
    struct recorded_commands *commands =
        call_succeeded(&invocation->call) ? command_buffers_commands(invocation) : NULL;
    struct recorded_command *command = commands ? calloc(1, sizeof *command) : NULL;
    void *const *handle = invocation_pointer(invocation, ROLE_MUTABLE);
    struct call enqueue = invocation->call;
    if (!command)
        return;
    call_become(&enqueue, counterpart(enqueue.function));
    call_set(&enqueue, ROLE_BLOCKING, value_number(CL_FALSE));
    call_keep(&command->enqueue, &enqueue);
    command->recorded_by = invocation->call.id;
    command->handle = handle ? *handle : NULL;
    (enqueue.function->operation == OP_LAUNCH ? keep_launch : keep_transfer)(invocation, command);
    place(commands, command, invocation);
}

static void free_command(const struct invocation *invocation, struct recorded_command *command) {
    BUFFER_EACH (struct object *, held, &command->held)
        implied_calls_release(invocation, *held);
    if (command->kernel)
        implied_calls_release_clone(invocation, command->kernel);
    call_free_kept(&command->enqueue);
    buffer_free(&command->after);
    buffer_free(&command->held);
    free(command);
}

void command_buffers_before_release(struct invocation *invocation) {
    struct object *buffer = invocation_subject(invocation);
    struct recorded_commands *commands = command_buffers_commands(invocation);
    if (!buffer || atomic_fetch_sub(&buffer->references, 1) != 1 || !commands)
        return;
    buffer->command_buffer.commands = NULL;
    EACH_RECORDED_COMMAND(command, commands)
    free_command(invocation, *command);
    implied_calls_release(invocation, commands->queue);
    buffer_free(&commands->list);
    table_free(&commands->by_point, NULL);
    free(commands);
}
