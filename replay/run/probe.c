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

static void apply_mask(const struct pass_settings *settings, const struct probe_mask *mask,
                       const struct region *region, unsigned char *base) {
    uint64_t row = region_is_linear(region) ? mask->size : region->width;
    for (uint64_t start = 0; start < mask->size; start += row) {
        unsigned char *bytes = base + region_locate(region, start);
        for (uint64_t at = start; at < start + row; at++)
            if (isset(mask->bits, at))
                bytes[at - start] =
                    settings->probe->scrambles ? probe_scramble(mask->call, at) : settings->fill;
    }
}

void probe_mask_upload(const struct player *player, const struct region *region, void *base) {
    if (!player->settings->probe)
        return;
    BUFFER_EACH (const struct probe_mask, mask, &player->settings->probe->masks)
        if (mask->call == player->plan.walk.call.id && mask->size == region_size(region))
            apply_mask(player->settings, mask, region, base);
}
