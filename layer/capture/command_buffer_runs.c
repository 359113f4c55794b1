#include "layer/capture/command_buffer_runs.h"

#include "layer/capture/command_buffers.h"
#include "layer/capture/fine_grained.h"
#include "layer/capture/host_mirrors.h"
#include "layer/capture/host_pointers.h"
#include "layer/capture/implied_calls.h"
#include "layer/capture/kernels.h"
#include "layer/transport/channel.h"

#include <stdlib.h>

enum { SOURCE, DESTINATION };

static struct object *side_of(const struct recorded_command *command, size_t side) {
    return !command->kernel && command->held.size ? BUFFER_ITEMS(&command->held, struct object *)[side]
                                                  : NULL;
}

/* On an in-order queue, the first command waits for the enqueue's events and the queue does the rest. */
static struct value awaited_by(struct invocation *enqueue, const struct recorded_command *command,
                               const uint64_t *ids, bool is_first) {
    size_t count = BUFFER_COUNT(&command->after, size_t);
    if (!enqueue->queue->queue.out_of_order ? is_first : !count)
        return *call_input(&enqueue->call, ROLE_WAIT_LIST);
    uint64_t *events =
        enqueue->queue->queue.out_of_order ? invocation_alloc(enqueue, count * sizeof *events) : NULL;
    for (size_t i = 0; events && i < count; i++)
        events[i] = ids[BUFFER_ITEMS(&command->after, size_t)[i]];
    return events ? value_list(events, count) : VALUE_OF_NULL;
}

/* Returns the call's id. What the host has stored for the command goes with that call. */
static uint64_t enter(struct invocation *enqueue, const struct recorded_command *command,
                      struct value awaited) {
    struct invocation implied;
    uint64_t words[API_MAX_PARAMETERS] = {0};
    invocation_start(&implied, command->enqueue.call.function);
    call_copy(&implied.call, &command->enqueue.call);
    implied.call.is_implied = true;
    implied.words = words;
    implied.queue = enqueue->queue;
    call_set(&implied.call, ROLE_QUEUE, value_number(enqueue->queue->id));
    call_set(&implied.call, ROLE_WAIT_LIST, awaited);
    call_set(&implied.call, ROLE_EVENT, enqueue->queue->queue.out_of_order ? VALUE_OF_OPAQUE : VALUE_OF_NULL);
    invocation_send_entry(&implied, command->enqueue.call.site);
    kernels_before_run(&implied, command->kernel);
    for (size_t side = SOURCE; side <= DESTINATION; side++)
        fine_grained_before_use(&implied, side_of(command, side));
    if (side_of(command, SOURCE))
        host_pointers_check(&implied, &side_of(command, SOURCE)->memory.shape);
    enqueue->needs_event |= implied.needs_event || host_pointers_any();
    return implied.call.id;
}

void command_buffer_runs_ahead(struct invocation *invocation) {
    const struct recorded_commands *commands = command_buffers_commands(invocation);
    void *const *queues = invocation_pointer(invocation, ROLE_OBJECTS);
    if (!commands || invocation->unknown)
        return;
    invocation->queue = value_items(call_input(&invocation->call, ROLE_OBJECTS))
                            ? handles_find(*queues, OBJECT_QUEUE)
                            : commands->queue;
    struct buffer *ids = invocation->state = invocation->queue ? calloc(1, sizeof *ids) : NULL;
    if (!ids || !buffer_reserve(ids, commands->list.size))
        return;
    call_set(&invocation->call, ROLE_QUEUE, value_number(invocation->queue->id));
    EACH_RECORDED_COMMAND(command, commands) {
        uint64_t id = enter(invocation, *command,
                            awaited_by(invocation, *command, BUFFER_ITEMS(ids, uint64_t), !ids->size));
        buffer_append(ids, &id, sizeof id);
    }
    if (invocation->queue->queue.out_of_order && ids->size)
        call_set(&invocation->call, ROLE_PARTS,
                 value_list(BUFFER_ITEMS(ids, uint64_t), BUFFER_COUNT(ids, uint64_t)));
}

/* The enqueue's event is all that tells when the commands have ended. */
static void note_writes(const struct invocation *enqueue, const struct recorded_command *command) {
    struct object *written = side_of(command, DESTINATION);
    kernels_running(enqueue, command->kernel, false);
    if (!written)
        return;
    fine_grained_written_by(enqueue, written);
    host_pointers_written(enqueue, &written->memory.shape);
    host_mirrors_drop(written->id, false);
}

void command_buffer_runs_after(struct invocation *invocation) {
    const struct recorded_commands *commands = command_buffers_commands(invocation);
    const struct buffer *ids = invocation->state;
    if (!ids)
        return;
    BUFFER_EACH (const uint64_t, id, ids)
        channel_send_exit(&(struct record_exit){*id, invocation->call.start, invocation->call.status}, NULL,
                          0);
    if (commands && call_succeeded(&invocation->call))
        EACH_RECORDED_COMMAND(command, commands)
    note_writes(invocation, *command);
}

void command_buffer_runs_returned(struct invocation *invocation) {
    struct buffer *ids = invocation->state;
    if (!ids)
        return;
    BUFFER_EACH (const uint64_t, id, ids)
        if (call_succeeded(&invocation->call) && call_has(&invocation->call, ROLE_PARTS))
            implied_calls_release_event(*id);
    buffer_free(ids);
    free(ids);
}
