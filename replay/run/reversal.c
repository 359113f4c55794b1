#include "replay/run/reversal.h"

#include "core/device/access.h"

#include <stdlib.h>

static bool is_under_way(const struct player *player) {
    return player->settings->reversed.first && !player->report->has_reversed;
}

/* All of the object as it is now, from malloc; or NULL. */
static char *read_object(struct player *player, const struct driver_call *current, uint64_t *size) {
    const struct memory *shape =
        objects_memory(&player->plan.walk.objects, player->settings->reversed.memory);
    const struct live *memory = shape ? player_find(player, OBJECT_MEMORY, shape->id) : NULL;
    char *bytes = memory && shape->size ? player_alloc(player, *size = access_size(shape)) : NULL;
    cl_event done = NULL;
    if (bytes &&
        access_read(&(struct access_target){player->cl, current->queue->handle, shape, memory->handle}, bytes,
                    NULL, &done) == CL_SUCCESS) {
        player_wait(player, done);
        clReleaseEvent(done);
        return bytes;
    }
    free(bytes);
    return NULL;
}

/* A driver may run an out-of-order queue in order, so there the command gets a queue of its own. */
static void hold(struct player *player, struct driver_call *current) {
    const struct queue *queue =
        objects_queue(&player->plan.walk.objects, call_number(&current->call, ROLE_QUEUE));
    uint64_t *count = driver_call_length(current, ROLE_WAIT_LIST);
    cl_event *waits = driver_call_alloc(player, current, (*count + 1) * sizeof(cl_event));
    if (*count)
        memcpy(waits, (void *)*driver_call_word(current, ROLE_WAIT_LIST), *count * sizeof(cl_event));
    waits[(*count)++] = player->reversal.gate = clCreateUserEvent(current->queue->context->handle, NULL);
    *driver_call_word(current, ROLE_WAIT_LIST) = (uintptr_t)waits;
    if (queue && (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        *driver_call_word(current, ROLE_QUEUE) = (uintptr_t)clCreateCommandQueue(
            current->queue->context->handle, current->queue->device->handle, 0, NULL);
}

void reversal_before(struct player *player, struct driver_call *current) {
    const struct reversed_pair *pair = &player->settings->reversed;
    uint64_t size;
    if (!is_under_way(player))
        return;
    current->needs_event = true;
    if (current->call.id == pair->first && current->call.function->positions[ROLE_WAIT_LIST] &&
        !player->reversal.gate)
        hold(player, current);
    else if (current->call.id == pair->second && player->reversal.first && !player->reversal.before)
        player->reversal.before = read_object(player, current, &size);
}

static void release(struct player *player, struct driver_call *current) {
    uint64_t size = 0;
    char *before = player->reversal.before, *between = read_object(player, current, &size);
    clSetUserEventStatus(player->reversal.gate, CL_COMPLETE);
    player_wait(player, player->reversal.first);
    char *after = read_object(player, current, &size);
    for (uint64_t i = 0; before && between && after && i < size; i++)
        player->report->shared_bytes += before[i] != between[i] && between[i] != after[i];
    player->report->has_reversed = true;
    free(before);
    free(between);
    free(after);
}

void reversal_after(struct player *player, struct driver_call *current) {
    const struct order *order = &player->plan.order;
    const struct reversed_pair *pair = &player->settings->reversed;
    if (!is_under_way(player) || !current->event || !order->current)
        return;
    if (current->call.id == pair->first) {
        clRetainEvent(player->reversal.first = current->event);
        clFlush((cl_command_queue)*driver_call_word(current, ROLE_QUEUE));
        player->reversal.moment = order->current->moment;
    } else if (!order->current->held_by &&
               (!player->reversal.first ||
                order_precedes(order, player->reversal.moment, order->current) == ORDER_NO)) {
        player_wait(player, current->event);
        if (current->call.id == pair->second && player->reversal.first)
            release(player, current);
    }
}
