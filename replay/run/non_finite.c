#include "replay/run/non_finite.h"

#include "core/device/access.h"
#include "core/model/layout.h"

static struct layout layout_for(const struct argument *argument, const struct memory *memory) {
    if (memory && memory->kind == MEMORY_IMAGE)
        return (struct layout){.element = element_from_image(memory)};
    struct layout layout = layout_of(argument_element(argument), 0);
    layout.aggregate = argument_aggregate(argument);
    return layout;
}

/* All the bits of the exponent are set. The top two bytes have it. */
static bool is_non_finite(const unsigned char *number, size_t size) {
    unsigned exponent = size == sizeof(cl_half) ? 0x7C00 : size == sizeof(cl_float) ? 0x7F80 : 0x7FF0;
    return ((number[size - 1] << 8 | number[size - 2]) & exponent) == exponent;
}

/* Gives their count as `count`, and the place of the first. */
static struct sighting search(const struct layout *layout, const unsigned char *bytes, uint64_t size) {
    struct sighting found = {0};
    uint64_t stride = layout_stride(layout);
    for (uint64_t lane = 0; lane < stride; lane++) {
        struct leaf leaf = layout_leaf(layout, lane, NULL);
        size_t width = element_size(leaf.element);
        for (uint64_t at = lane;
             !leaf.into && !leaf.is_padding && element_is_float(leaf.element) && at + width <= size;
             at += stride) {
            if (is_non_finite(bytes + at, width) && (!found.count++ || (int64_t)at < found.offset)) {
                found.offset = (int64_t)at;
                found.bytes = width;
            }
        }
    }
    return found;
}

static struct sighting search_memory(struct player *player, const struct effect *effect) {
    struct layout layout = layout_for(effect->argument, effect->memory);
    const struct live *live = player_find(player, OBJECT_MEMORY, effect->memory->id);
    struct sighting found = {0};
    cl_event done = NULL;
    if (!live || !live->context || !effect->memory->size ||
        (!layout.aggregate && !element_is_float(layout.element)))
        return found;
    unsigned char *bytes = buffer_reserve(&player->searched, access_size(effect->memory));
    if (bytes &&
        access_read(&(struct access_target){player->cl, player_own_queue(live->context), effect->memory,
                                            live->handle},
                    bytes, NULL, &done) == CL_SUCCESS &&
        clWaitForEvents(1, &done) == CL_SUCCESS)
        found = search(&layout, bytes, access_size(effect->memory));
    if (done)
        clReleaseEvent(done);
    return found;
}

/* The count is kept with the storage, for the object that was last searched in it. */
static uint64_t count_in(struct player *player, const struct effect *effect) {
    struct live *root = player_find(player, OBJECT_MEMORY, effect->region.memory);
    if (!root)
        return 0;
    if (root->as_memory.searched != effect->memory->id || memory_is_fine_grained(effect->memory))
        root->as_memory.non_finite = search_memory(player, effect).count;
    root->as_memory.searched = effect->memory->id;
    return root->as_memory.non_finite;
}

bool non_finite_is_absent(struct player *player) {
    const struct effects *effects = plan_effects(&player->plan);
    bool is_absent = true;
    for (size_t i = 0; i < effects->kernel->count; i++) {
        const struct argument *argument = &effects->kernel->arguments[i];
        struct layout layout = layout_for(argument, NULL);
        is_absent &= argument->kind != ARGUMENT_BYTES ||
                     !search(&layout, (unsigned char *)argument->bytes.data, argument->bytes.size).count;
    }
    EACH_EFFECT (effect, effects)
        if (is_absent && effect->access)
            is_absent = !count_in(player, effect) || !(effect->access & ACCESS_READ);
    return is_absent;
}

void non_finite_check(struct player *player) {
    const struct effects *effects = plan_effects(&player->plan);
    EACH_EFFECT (effect, effects) {
        struct live *root = player_find(player, OBJECT_MEMORY, effect->region.memory);
        if (!root || !(effect->access & ACCESS_WRITE) || player->report->first_nan.launch)
            continue;
        struct sighting found = search_memory(player, effect);
        if (found.count > (root->as_memory.searched == effect->memory->id ? root->as_memory.non_finite : 0))
            player->report->first_nan = (struct sighting){player->plan.walk.call.id,
                                                          effect->index,
                                                          effect->memory->id,
                                                          found.count,
                                                          found.offset,
                                                          found.bytes};
        root->as_memory.searched = effect->memory->id;
        root->as_memory.non_finite = found.count;
    }
}

void non_finite_forget(struct player *player) {
    const struct effects *effects = plan_effects(&player->plan);
    EACH_EFFECT (effect, effects) {
        struct live *root = player_find(player, OBJECT_MEMORY, effect->region.memory);
        if (root && (effect->access & ACCESS_WRITE))
            root->as_memory.searched = 0;
    }
}
