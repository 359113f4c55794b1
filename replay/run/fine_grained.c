#include "replay/run/fine_grained.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "replay/run/followed_bytes.h"
#include "replay/run/pending_commands.h"
#include "replay/run/pointers.h"

static struct live *allocation_of(struct player *player, const struct step *step) {
    struct live *live = player_find(player, OBJECT_MEMORY, step->region.memory);
    if (live && !live->as_memory.seen)
        live->as_memory.seen =
            player_alloc(player, objects_memory(&player->plan.walk.objects, step->region.memory)->size);
    return live;
}

static void remember(const struct live *allocation, const struct region *region) {
    memcpy(allocation->as_memory.seen + region->offset, (char *)allocation->handle + region->offset,
           region->width);
}

/* The host may write one part of an allocation while a kernel writes another, and the recording cannot tell
 * who did what. So a value that changed in the recording and not here is taken from there, and left unjudged.
 * With the same code on both sides, that can be told for each byte. */
static void adopt_host_writes(struct player *player, const struct payload *payload,
                              const struct live *allocation, const struct region *region) {
    size_t step = player->report->same_device && !player->report->varied ? 1 : sizeof(cl_uint);
    struct region packed = region_linear(0, 0, region->width);
    char *recorded = player_alloc(player, region->width), *now = (char *)allocation->handle + region->offset;
    const char *seen = allocation->as_memory.seen + region->offset;
    bool adopted = false;
    if (pointers_unpack(player, player->trace, payload, &packed, recorded) &&
        memcmp(now, recorded, region->width) != 0) {
        for (size_t at = 0, size; (size = MIN(step, region->width - at)); at += size) {
            if (!memcmp(now + at, seen + at, size) && memcmp(now + at, recorded + at, size) != 0) {
                memcpy(now + at, recorded + at, size);
                adopted = true;
            }
        }
    }
    if (adopted)
        player_incomplete(player,
                          "bytes of fine-grained allocation %" PRIu64
                          " changed in the recording and not here: "
                          "the host may have written them while a command ran",
                          payload->data.memory);
    free(recorded);
}

void fine_grained_store(struct player *player, const struct step *step) {
    const struct live *allocation = allocation_of(player, step);
    if (allocation &&
        pointers_unpack(player, player->trace, step->payload, &step->region, allocation->handle))
        remember(allocation, &step->region);
    if (player->settings->followed && player->settings->followed->root.id == step->region.memory)
        followed_bytes_look(player, NULL);
}

void fine_grained_take_result(struct player *player, const struct step *step) {
    const struct live *allocation = allocation_of(player, step);
    struct pending_command command = {0};
    if (!allocation)
        return;
    adopt_host_writes(player, step->payload, allocation, &step->region);
    remember(allocation, &step->region);
    pending_commands_expect(&command, step->payload, &step->region, allocation->handle);
    pending_commands_store(player, &command);
}
