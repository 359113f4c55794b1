#include "replay/run/launch_log.h"

#include "replay/run/pending_commands.h"

#include <stdlib.h>

void launch_log_attach(struct player *player, struct driver_call *current) {
    const struct launch_log *log = player->settings->log;
    const struct kernel *kernel =
        log ? objects_launched(&player->plan.walk.objects, &player->plan.walk.call) : NULL;
    if (!kernel || !current->queue)
        return;
    void *start = memcpy(player_alloc(player, log->size), log->head, sizeof log->head);
    player->log.context = current->queue->context;
    player->log.buffer =
        clCreateBuffer(player->log.context->handle, CL_MEM_COPY_HOST_PTR, log->size, start, NULL);
    if (!player->log.buffer ||
        clSetKernelArg((cl_kernel)*driver_call_word(current, ROLE_KERNEL), kernel->count, sizeof(cl_mem),
                       &player->log.buffer) != CL_SUCCESS)
        player_refuse(player, "%s does not take one more buffer, for the log of %s", player->report->device,
                      kernel->name);
    free(start);
}

void launch_log_take(struct player *player) {
    if (!player->log.buffer || player->report->ending != PASS_RUNNING)
        return;
    uint64_t size = player->settings->log->size;
    void *bytes = player_alloc(player, size);
    if (clEnqueueReadBuffer(player_own_queue(player->log.context), player->log.buffer, CL_TRUE, 0, size,
                            bytes, 0, NULL, NULL) == CL_SUCCESS)
        pending_commands_store(player, &(struct pending_command){.result = {PROBE_CALL, .role = DATA_MAPPED},
                                                                 .region = region_linear(0, 0, size),
                                                                 .base = bytes});
    free(bytes);
}
