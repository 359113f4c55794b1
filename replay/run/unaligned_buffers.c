#include "replay/run/unaligned_buffers.h"

static void find_uses(struct player *player, struct driver_call *current, struct unaligned_uses *uses) {
    const struct effects *effects = plan_effects(&player->plan);
    uses->items =
        driver_call_alloc(player, current, BUFFER_COUNT(&effects->list, struct effect) * sizeof *uses->items);
    EACH_EFFECT (effect, effects) {
        const struct live *live = player_find(player, OBJECT_MEMORY, effect->memory->id);
        if (live && live->as_memory.unaligned_parent)
            uses->items[uses->count++] =
                (struct unaligned_use){live, effect->memory->size, effect->access & ACCESS_WRITE};
    }
}

/* Each copy waits for the one before. */
static void chain(struct player *player, const struct driver_call *current, const struct unaligned_use *use,
                  bool inward, cl_uint count, const cl_event *after, cl_event *last) {
    cl_mem own = use->live->handle, parent = use->live->as_memory.unaligned_parent;
    uint64_t at = use->live->as_memory.unaligned_offset;
    cl_event done;
    if (clEnqueueCopyBuffer(current->queue->handle, inward ? parent : own, inward ? own : parent,
                            inward ? at : 0, inward ? 0 : at, use->size, *last ? 1 : count,
                            *last ? last : after, &done) != CL_SUCCESS) {
        player_refuse(player, "%s cannot align a sub-buffer, and copying it failed", player->report->device);
        return;
    }
    if (*last)
        clReleaseEvent(*last);
    *last = done;
}

void unaligned_buffers_copy_in(struct player *player, struct driver_call *current,
                               struct unaligned_uses *uses) {
    if (!player->has_unaligned_buffers || current->call.status != CL_SUCCESS ||
        !current->call.function->positions[ROLE_WAIT_LIST])
        return;
    find_uses(player, current, uses);
    uint64_t *list = driver_call_word(current, ROLE_WAIT_LIST),
             *count = driver_call_length(current, ROLE_WAIT_LIST);
    for (size_t i = 0; i < uses->count && current->call.function->operation != OP_UNMAP; i++)
        chain(player, current, &uses->items[i], true, *count, (const cl_event *)*list, &uses->copied);
    if (uses->copied) {
        *count = 1;
        *list = (uintptr_t)&uses->copied;
    }
}

void unaligned_buffers_copy_back(struct player *player, struct driver_call *current,
                                 struct unaligned_uses *uses) {
    if (uses->copied)
        clReleaseEvent(uses->copied);
    bool copies_back = false;
    for (size_t i = 0; current->event && i < uses->count; i++) {
        if (uses->items[i].written)
            chain(player, current, &uses->items[i], false, 0, NULL, &current->event);
        copies_back |= uses->items[i].written;
    }
    if (copies_back && current->call.function->positions[ROLE_BLOCKING] &&
        *driver_call_word(current, ROLE_BLOCKING))
        player_check_wait(player, clWaitForEvents(1, &current->event));
}
