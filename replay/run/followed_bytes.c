#include "replay/run/followed_bytes.h"

#include "core/device/access.h"
#include "replay/run/pending_commands.h"

struct look {
    cl_event done;
    uint64_t call;
    char bytes[];
};

bool followed_bytes_are_written(struct player *player, struct driver_call *current) {
    const struct followed_bytes *followed = player->settings->followed;
    const struct call *call = &player->plan.walk.call;
    bool is_command = current->call.function->flags & API_COMMAND;
    if (!followed || current->step->kind != STEP_CALL ||
        !(is_command || memory_created_by(current->call.function)))
        return false;
    const struct effects *effects = plan_effects(&player->plan);
    bool writes = is_command ? effects->unknown || effects_may_follow_pointers(effects)
                             : call_result(call) == followed->root.id;
    EACH_EFFECT (effect, effects)
        writes |= (effect->access & ACCESS_WRITE) && effect->region.memory == followed->root.id &&
                  region_overlaps(&effect->region, 0, &followed->region, 0);
    current->needs_event |= writes;
    return writes;
}

void followed_bytes_look(struct player *player, struct driver_call *current) {
    const struct followed_bytes *followed = player->settings->followed;
    const struct live *memory = followed ? player_find(player, OBJECT_MEMORY, followed->root.id) : NULL;
    if (!memory || !memory->context || player->stopped)
        return;
    struct look *look = player_alloc(player, sizeof *look + region_size(&followed->region));
    bool is_command = current && current->queue && current->event;
    struct access_target target = {player->cl,
                                   is_command ? current->queue->handle : player_own_queue(memory->context),
                                   &followed->root, memory->handle};
    look->call = player->plan.walk.call.id;
    buffer_append(&player->looks, &look, sizeof(struct look *));
    if (access_read_region(&target, &followed->region, look->bytes, is_command ? current->event : NULL,
                           &look->done) != CL_SUCCESS) {
        player_give_up(player, "leaves the element where it cannot be read");
    } else if (is_command) {
        clReleaseEvent(current->event);
        clRetainEvent(current->event = look->done);
    } else {
        clWaitForEvents(1, &look->done);
    }
}

void followed_bytes_take(struct player *player) {
    struct buffer all = {0};
    BUFFER_EACH (struct look *, item, &player->looks) {
        cl_int status = CL_INVALID_EVENT;
        if ((*item)->done)
            clGetEventInfo((*item)->done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (status != CL_COMPLETE)
            continue;
        buffer_append(&all, &(*item)->call, sizeof(uint64_t));
        buffer_append(&all, (*item)->bytes, region_size(&player->settings->followed->region));
    }
    if (all.size)
        pending_commands_store(player, &(struct pending_command){.result = {PROBE_CALL, .role = DATA_RESULT},
                                                                 .region = region_linear(0, 0, all.size),
                                                                 .base = all.data});
    buffer_free(&all);
}
