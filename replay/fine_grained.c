#include "replay/fine_grained.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "replay/flights.h"
#include "replay/pointers.h"

/* The fine-grained allocation that a payload lies in, or NULL. */
static struct live *place_of(struct player *player, const struct payload *payload, struct region *region) {
    const struct memory *shape = objects_memory(&player->walk.objects, payload->data.memory);
    struct live *live = player_find(player, OBJECT_MEMORY, payload->data.memory);
    *region = region_linear(0, payload->data.offset, payload->data.size);
    if (!live || !shape || !memory_is_fine_grained(shape) || !region_fits(region, shape->size))
        return NULL;
    if (!live->as_memory.seen)
        live->as_memory.seen = player_alloc(player, shape->size);
    return live;
}

static void remember(const struct live *allocation, const struct region *region) {
    memcpy(allocation->as_memory.seen + region->offset, (char *)allocation->handle + region->offset,
           region->width);
}

void fine_grained_apply_stores(struct player *player) {
    EACH_CALL_PAYLOAD (payload, &player->payloads) {
        struct region region;
        const struct live *allocation =
            payload->data.role == DATA_STORE ? place_of(player, payload, &region) : NULL;
        if (allocation && pointers_unpack(player, player->trace, payload, &region, allocation->handle))
            remember(allocation, &region);
    }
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

void fine_grained_take_results(struct player *player) {
    EACH_CALL_PAYLOAD (payload, &player->payloads) {
        struct region region;
        struct flight flight = {0};
        const struct live *allocation =
            payload->data.role == DATA_SHARED && !player->stopped ? place_of(player, payload, &region) : NULL;
        if (!allocation)
            continue;
        adopt_host_writes(player, payload, allocation, &region);
        remember(allocation, &region);
        flights_expect(&flight, payload, &region, allocation->handle);
        flights_store(player, &flight);
    }
}
