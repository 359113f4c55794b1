#include "core/whereabouts.h"

#include <stdlib.h>

struct progress {
    uint64_t last, finished; /* calls: the last command enqueued, and the last known to be complete */
};

struct place *whereabouts_place(struct whereabouts *model, uint64_t memory) {
    const struct memory *shape = objects_memory(model->objects, memory);
    if (!shape)
        return NULL;
    struct place *place = table_get(&model->places, shape->root);
    return place ? place : table_add(&model->places, shape->root, sizeof *place);
}

struct text_short whereabouts_name(const struct whereabouts *model, uint64_t memory) {
    const struct memory *shape = objects_memory(model->objects, memory);
    return memory_name(shape ? shape->kind : MEMORY_BUFFER, memory);
}

static bool in_order(const struct whereabouts *model, uint64_t queue) {
    const struct queue *found = objects_queue(model->objects, queue);
    return found && !(found->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

void whereabouts_follow_queues(struct whereabouts *model, const struct call *call) {
    const struct api_function *function = call->function;
    model->distrusted |=
        (function->flags & (API_INTEROP | API_NATIVE)) ||
        (function->id == API_unknown_extension && !api_is_harmless(call_input(call, ROLE_NAME))) ||
        (function->id == API_clSetUserEventStatus && call_number(call, ROLE_VALUE));
    model->unset_user_events += function->id == API_clCreateUserEvent;
    model->unset_user_events -= function->id == API_clSetUserEventStatus && model->unset_user_events;
    if (!(function->flags & API_COMMAND) && function->id != API_clFinish)
        return;
    uint64_t queue = call_number(call, ROLE_QUEUE);
    struct progress *progress = table_get(&model->queues, queue);
    if (!progress && !(progress = table_add(&model->queues, queue, sizeof *progress))) {
        model->distrusted = true;
        return;
    }
    model->busy_queues -= progress->last > progress->finished;
    if ((function->flags & API_COMMAND) && call->id > progress->last)
        progress->last = call->id;
    if ((function->id == API_clFinish || (call_number(call, ROLE_BLOCKING) && in_order(model, queue))) &&
        call->id > progress->finished)
        progress->finished = call->id;
    model->busy_queues += progress->last > progress->finished;
    if (!model->busy_queues)
        model->idle_at = call->id;
}

static bool follows_writer(const struct whereabouts *model, const struct place *place, uint64_t queue) {
    if (!place->writer_queue || (place->writer_queue == queue && in_order(model, queue)))
        return true;
    const struct progress *progress = table_get(&model->queues, place->writer_queue);
    return progress && progress->finished >= place->writer_call;
}

bool whereabouts_settled(const struct whereabouts *model, const struct place *place, uint64_t queue) {
    return !model->distrusted && place->tangled_at <= model->idle_at && follows_writer(model, place, queue);
}

void whereabouts_write(struct whereabouts *model, const struct call *call, const struct region *region,
                       bool keep) {
    struct place *place = whereabouts_place(model, region->memory);
    if (!place)
        return;
    uint64_t queue = call_number(call, ROLE_QUEUE);
    if (!follows_writer(model, place, queue))
        place->tangled_at = call->id;
    place->writer_queue = queue;
    place->writer_call = place->version = call->id;
    if (!keep && place->contents.extents.size)
        contents_replace(&place->contents,
                         objects_memory(model->objects, region->memory)->offset + region->offset,
                         region_span(region), NULL, 0);
}

struct extent *whereabouts_cut(struct whereabouts *model, const struct region *region,
                               const struct hash *hashes, size_t *count) {
    const struct memory *memory = objects_memory(model->objects, region->memory);
    uint64_t size = region_size(region);
    *count = region_is_linear(region) ? chunk_count(size) : 1;
    buffer_clear(&model->pieces);
    struct extent *pieces = memory ? buffer_extend(&model->pieces, *count * sizeof *pieces) : NULL;
    if (!pieces) {
        *count = 0;
        model->distrusted |= model->pieces.failed;
    } else if (region_is_linear(region)) {
        for (size_t i = 0; i < *count; i++)
            pieces[i] = (struct extent){.offset = memory->offset + region->offset + i * CHUNK_SIZE,
                                        .size = chunk_size(size, i),
                                        .hash = hashes ? hashes[i] : (struct hash){0}};
    } else {
        struct hash payload =
            hashes ? hash_bytes(hashes, chunk_count(size) * sizeof *hashes) : (struct hash){0};
        uint64_t layout[] = {payload.low,  payload.high,      region->width,
                             region->rows, region->row_pitch, region->slices > 1 ? region->slice_pitch : 0};
        *pieces = (struct extent){.offset = memory->offset + region->offset,
                                  .size = region_span(region),
                                  .hash = hash_bytes(layout, sizeof layout)};
    }
    return pieces;
}

const struct extent *whereabouts_holds(const struct place *place, const struct extent *piece) {
    const struct extent *found = contents_find(&place->contents, piece->offset, piece->size);
    return found && hash_equal(found->hash, piece->hash) ? found : NULL;
}

void whereabouts_learn(struct whereabouts *model, const struct region *region, const struct hash *hashes,
                       uint64_t call, bool proven) {
    struct place *place = whereabouts_place(model, region->memory);
    const struct memory *memory = objects_memory(model->objects, region->memory);
    if (!place || memory_is_fine_grained(memory) || memory->foreign)
        return;
    size_t count;
    struct extent *pieces = whereabouts_cut(model, region, hashes, &count);
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = whereabouts_holds(place, &pieces[i]);
        pieces[i].call = known && known->call > place->assumed_at ? known->call : call;
        pieces[i].proven = proven;
    }
    if (count)
        contents_replace(&place->contents, pieces[0].offset,
                         pieces[count - 1].offset + pieces[count - 1].size - pieces[0].offset, pieces, count);
}

static void free_place(void *item) {
    struct place *place = item;
    if (!place)
        return;
    contents_free(&place->contents);
    buffer_free(&place->fresh);
    free(place);
}

void whereabouts_forget(struct whereabouts *model, uint64_t memory) {
    free_place(table_remove(&model->places, memory));
}

void whereabouts_free(struct whereabouts *model) {
    table_free(&model->places, free_place);
    table_free(&model->queues, free);
    buffer_free(&model->pieces);
}
