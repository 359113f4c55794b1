#include "replay/run/invoke.h"

#include "replay/run/pending_commands.h"
#include "replay/run/reversal.h"
#include "replay/run/status_check.h"
#include "replay/run/unaligned_buffers.h"

#include <inttypes.h>

static void invoke(struct player *player, struct driver_call *current) {
    const struct api_function *function = current->call.function;
    bool is_timed = player->settings->timings && !player->invoked;
    current->status = CL_SUCCESS;
    if (function->positions[ROLE_ERRCODE])
        *driver_call_word(current, ROLE_ERRCODE) = (uintptr_t)&current->status;
    if (!current->target) {
        player_refuse(player, "call %" PRIu64 " needs %s, which %s lacks", current->call.id, function->name,
                      player->report->device);
        current->status = CL_INVALID_OPERATION;
        return;
    }
    player->invoked = is_timed ? timing_now() : player->invoked;
    current->result = command_buffers_invoke(current->support, function, current->target, current->words);
    player->returned = is_timed ? timing_now() : player->returned;
    if (function->returns == RETURNS_STATUS)
        current->status = (cl_int)current->result;
}

static void invoke_command(struct player *player, struct driver_call *current) {
    const struct call *call = &current->call;
    bool is_timed = player->settings->timings, is_tracked = is_timed || current->step->is_tracked;
    struct unaligned_uses uses = {0};
    if (call_number(call, ROLE_BLOCKING) && !player_may_wait(player))
        return;
    reversal_before(player, current);
    unaligned_buffers_copy_in(player, current, &uses);
    if (call->function->positions[ROLE_EVENT] &&
        (call_has(call, ROLE_EVENT) ||
         ((current->needs_event || is_tracked || uses.count) && call->function->id != API_clEnqueueMarker)))
        *driver_call_word(current, ROLE_EVENT) = (uintptr_t)&current->event;

    struct timed_command timed = {.call = call->id, .entered = is_timed ? timing_now() : 0};
    invoke(player, current);
    timed.returned = is_timed ? timing_now() : 0;
    timed.event = current->event = current->status == CL_SUCCESS ? current->event : NULL;
    if (timed.event && is_timed && (player->plan.walk.call.function->flags & API_COMMAND))
        pending_commands_add(player,
                             &(struct pending_command){.command = timed, .timed = current->queue->device});
    unaligned_buffers_copy_back(player, current, &uses);
    reversal_after(player, current);
    if (current->event && current->step->is_tracked)
        pending_commands_track(player, current->event);
    current->queue->as_queue.may_be_held |=
        plan_may_hold_commands(&player->plan) && call_has(call, ROLE_WAIT_LIST);
}

void invoke_call(struct player *player, struct driver_call *current) {
    const struct call *call = &current->call;
    enum api_object type = call->function->operation == OP_ALLOCATE ? OBJECT_MEMORY : call->function->result;
    if (current->queue && (call->function->flags & API_COMMAND))
        invoke_command(player, current);
    else
        invoke(player, current);
    if (type && current->result && call_result(call))
        player_add(player, type, call_result(call), (void *)current->result)->context =
            driver_call_context(player, &player->plan.walk.call);
}

bool invoke_checked(struct player *player, struct driver_call *current) {
    invoke_call(player, current);
    return status_check(player, current);
}
