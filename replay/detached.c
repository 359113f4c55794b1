#include "replay/detached.h"

#include "replay/issue.h"

static void add_use(const struct player *player, struct detour *detour, uint64_t id, bool written) {
    const struct live *live = player_find(player, OBJECT_MEMORY, id);
    const struct memory *shape = objects_memory(&player->walk.objects, id);
    if (live && shape && live->as_memory.detached_from)
        detour->uses[detour->count++] = (struct detached_use){live, shape->size, written};
}

static void find_uses(struct player *player, struct issue *issue, struct detour *detour) {
    const struct call *call = issue->call;
    const struct objects *objects = &player->walk.objects;
    const struct kernel *kernel = objects_kernel(objects, call_number(call, ROLE_KERNEL));
    const struct mapping *mapping = objects_mapping(objects, call_number(call, ROLE_MAPPING));
    detour->uses = issue_alloc(player, issue, (2 + (kernel ? kernel->count : 0)) * sizeof *detour->uses);
    add_use(player, detour, transfer_memory(call, ROLE_SRC), false);
    add_use(player, detour, transfer_memory(call, ROLE_DST), !mapping || mapping->flags != CL_MAP_READ);
    struct use use;
    for (size_t cursor = 0; objects_next_use(objects, kernel, &cursor, &use) && use.argument;)
        add_use(player, detour, use.memory->id, use.access & ACCESS_WRITE);
}

/* Each copy waits for the one before. */
static void chain(struct player *player, const struct issue *issue, const struct detached_use *use,
                  bool inward, cl_uint count, const cl_event *after, cl_event *last) {
    cl_mem own = use->live->handle, parent = use->live->as_memory.detached_from;
    uint64_t at = use->live->as_memory.detached_at;
    cl_event done;
    if (clEnqueueCopyBuffer(issue->queue->handle, inward ? parent : own, inward ? own : parent,
                            inward ? at : 0, inward ? 0 : at, use->size, *last ? 1 : count,
                            *last ? last : after, &done) != CL_SUCCESS) {
        player_refuse(player, "%s cannot align a sub-buffer, and copying it failed", player->report->device);
        return;
    }
    if (*last)
        clReleaseEvent(*last);
    *last = done;
}

void detached_before(struct player *player, struct issue *issue, struct detour *detour) {
    if (!player->has_detached || issue->call->status != CL_SUCCESS ||
        !issue->function->positions[ROLE_WAIT_LIST])
        return;
    find_uses(player, issue, detour);
    uint64_t *list = issue_word(issue, ROLE_WAIT_LIST);
    for (size_t i = 0; i < detour->count && issue->function->operation != OP_UNMAP; i++)
        chain(player, issue, &detour->uses[i], true, list[-1], (const cl_event *)*list, &detour->copied);
    if (detour->copied) {
        list[-1] = 1;
        *list = (uintptr_t)&detour->copied;
    }
}

void detached_after(struct player *player, struct issue *issue, struct detour *detour) {
    if (detour->copied)
        clReleaseEvent(detour->copied);
    bool copies_back = false;
    for (size_t i = 0; issue->event && i < detour->count; i++) {
        if (detour->uses[i].written)
            chain(player, issue, &detour->uses[i], false, 0, NULL, &issue->event);
        copies_back |= detour->uses[i].written;
    }
    if (copies_back && issue->function->positions[ROLE_BLOCKING] && *issue_word(issue, ROLE_BLOCKING))
        player_check_wait(player, clWaitForEvents(1, &issue->event));
}
