#include "core/model/contents.h"

#include <stdlib.h>
#include <sys/param.h>

/* Bounds the memory that very many small transfers take. */
enum { MOST_SPANS = 1 << 16 };

void contents_start(struct contents *model, const struct objects *objects) {
    *model = (struct contents){.objects = objects, .extents.value_size = sizeof(struct extent)};
}

struct place *contents_place(struct contents *model, uint64_t memory) {
    const struct memory *shape = objects_memory(model->objects, memory);
    if (!shape)
        return NULL;
    struct place *place = table_get(&model->places, shape->root);
    return place ? place : table_add(&model->places, shape->root, sizeof *place);
}

bool contents_settled(const struct contents *model, const struct place *place,
                      enum order_answer after_writer) {
    return !model->distrusted && !order_failed(&model->order) && after_writer == ORDER_YES &&
           (!place->tangled_at || place->tangled_at < model->order.idle_at);
}

static void forget_region(struct contents *model, const struct region *region) {
    byte_map_put(&model->extents, region->memory,
                 (struct span){.start = region->offset, .end = region_end(region)});
}

void contents_write(struct contents *model, uint64_t call, const struct region *region, bool keep) {
    struct place *place = contents_place(model, region->memory);
    const struct command *command = model->order.current;
    if (!place)
        return;
    bool is_held = command && command->held_by;
    if (is_held ||
        (place->version != call && order_precedes(&model->order, place->writer, command) != ORDER_YES))
        place->tangled_at = MAX(call, model->order.idle_at); /* threads' calls may return in any order */
    place->held_at = is_held ? MAX(call, model->order.free_at) : place->held_at;
    place->writer = command ? command->moment : (struct moment){0};
    place->version = call;
    if (!keep)
        forget_region(model, region);
}

struct extent *contents_cut(struct contents *model, const struct region *region, const struct hash *hashes,
                            size_t *count) {
    uint64_t size = region_size(region);
    *count = region_is_linear(region) ? chunk_count(size) : 1;
    buffer_clear(&model->pieces);
    struct extent *pieces = buffer_extend(&model->pieces, *count * sizeof *pieces);
    if (!pieces) {
        *count = 0;
        model->distrusted |= model->pieces.failed;
    } else if (region_is_linear(region)) {
        for (size_t i = 0; i < *count; i++)
            pieces[i] = (struct extent){.offset = region->offset + i * CHUNK_SIZE,
                                        .size = chunk_size(size, i),
                                        .hash = hashes ? hashes[i] : (struct hash){0}};
    } else {
        struct hash payload =
            hashes ? hash_bytes(hashes, chunk_count(size) * sizeof *hashes) : (struct hash){0};
        uint64_t layout[] = {payload.low,  payload.high,      region->width,
                             region->rows, region->row_pitch, region->slices > 1 ? region->slice_pitch : 0};
        *pieces = (struct extent){
            .offset = region->offset, .size = region_span(region), .hash = hash_bytes(layout, sizeof layout)};
    }
    return pieces;
}

/* What is left of an extent that was cut says nothing. */
static const struct extent *whole_extent(struct span span) {
    const struct extent *extent = span.value;
    return extent && extent->offset == span.start && extent->size == span.end - span.start ? extent : NULL;
}

const struct extent *contents_find(const struct contents *model, uint64_t storage,
                                   const struct extent *piece) {
    const struct extent *found = whole_extent(byte_map_at(&model->extents, storage, piece->offset));
    return found && found->offset == piece->offset && found->size == piece->size ? found : NULL;
}

const struct extent *contents_holds(const struct contents *model, uint64_t storage,
                                    const struct extent *piece) {
    const struct extent *found = contents_find(model, storage, piece);
    return found && hash_equal(found->hash, piece->hash) ? found : NULL;
}

bool contents_touch(const struct contents *model, const struct region *region) {
    EACH_SPAN (piece, &model->extents, region->memory, region->offset, region_end(region))
        if (whole_extent(byte_map_at(&model->extents, region->memory, piece.start)))
            return true;
    return false;
}

void contents_put(struct contents *model, uint64_t storage, const struct extent *extent) {
    if ((extent->size < CHUNK_SIZE || !storage) && byte_map_count(&model->extents, storage) > MOST_SPANS)
        byte_map_forget(&model->extents, storage);
    byte_map_put(&model->extents, storage,
                 (struct span){extent->offset, extent->offset + extent->size, .value = (void *)extent});
}

void contents_learn(struct contents *model, const struct region *region, const struct hash *hashes,
                    uint64_t call, bool proven) {
    struct place *place = contents_place(model, region->memory);
    const struct memory *memory = objects_memory(model->objects, region->memory);
    if (!place || memory_is_fine_grained(memory) || memory->foreign)
        return;
    if (contents_awaits_write(model, place)) {
        forget_region(model, region);
        return;
    }
    size_t count;
    struct extent *pieces = contents_cut(model, region, hashes, &count);
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = contents_holds(model, region->memory, &pieces[i]);
        pieces[i].call = known && known->call > place->assumed_at ? known->call : call;
        pieces[i].proven = proven;
        contents_put(model, region->memory, &pieces[i]);
    }
}

static void free_place(void *item) {
    struct place *place = item;
    if (!place)
        return;

    buffer_free(&place->fresh);
    free(place);
}

void contents_forget(struct contents *model, uint64_t storage) {
    free_place(table_remove(&model->places, storage));
    byte_map_forget(&model->extents, storage);
}

void contents_free(struct contents *model) {
    table_free(&model->places, free_place);
    byte_map_free(&model->extents);
    order_free(&model->order);
    buffer_free(&model->pieces);
}
