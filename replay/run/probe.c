#include "replay/run/probe.h"

#include "core/device/access.h"
#include "replay/run/pending_commands.h"

#include <stdlib.h>
#include <sys/param.h>

static void take(struct player *player, const struct memory *shape) {
    uint64_t id = shape->id;
    const struct live *memory = player_find(player, OBJECT_MEMORY, id);
    struct live *context = memory ? memory->context : NULL;
    if (!context)
        return;
    void *bytes = player_alloc(player, access_size(shape));
    struct pending_command command = {.result = {PROBE_CALL, DATA_SHARED, id, .memory = id},
                                      .region = region_linear(0, 0, access_size(shape)),
                                      .base = bytes};
    cl_event done = NULL;
    if (access_read(&(struct access_target){player->cl, player_own_queue(context), shape, memory->handle},
                    bytes, NULL, &done) == CL_SUCCESS &&
        clWaitForEvents(1, &done) == CL_SUCCESS)
        pending_commands_store(player, &command);
    if (done)
        clReleaseEvent(done);
    free(bytes);
}

void probe_take(struct player *player) {
    BUFFER_EACH (const struct memory, memory, &player->settings->probe->memories)
        if (player->report->ending == PASS_RUNNING)
            take(player, memory);
}

uint8_t probe_scramble(uint64_t call, uint64_t at) {
    uint64_t mixed = (call << 40 ^ at / 8) * 0x9E3779B97F4A7C15;
    return (uint8_t)((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 >> 56) + at % 8 * 37;
}

void probe_mask_upload(const struct player *player, const struct region *region, void *base) {
    const struct probe *probe = player->settings->probe;
    for (size_t i = 0; probe && i < BUFFER_COUNT(&probe->masks, struct probe_mask); i++) {
        const struct probe_mask *mask = &BUFFER_ITEMS(&probe->masks, struct probe_mask)[i];
        for (uint64_t at = 0;
             mask->call == player->plan.walk.call.id && mask->size == region_size(region) && at < mask->size;
             at++)
            if (isset(mask->bits, at))
                ((unsigned char *)base)[region_locate(region, at)] =
                    probe->scrambles ? probe_scramble(mask->call, at) : player->settings->fill;
    }
}
