#include "core/model/copies.h"

#include <stdlib.h>

enum { MOST_WAITING = 1 << 16 };

/* A transfer whose call or whose payload has yet to come. */
struct waiting {
    struct movement movement; /* its call is 0 until the call has come */
    struct buffer hashes;
    uint64_t version;
    bool provable, listed, is_held;
};

struct copies {
    struct contents model;
    struct table waiting;
    struct effects effects;
    struct buffer scratch;
    struct buffer snapshots; /* struct data and its hashes, in turn */
    uint64_t last_launch;
    bool has_data;
    struct waste_finder finder;
};

struct copies *copies_new(const struct objects *objects, bool has_data,
                          void (*report)(void *context, const struct copy *copy), void *context) {
    struct copies *copies = calloc(1, sizeof *copies);
    if (copies) {
        contents_start(&copies->model, objects);
        copies->has_data = has_data;
        copies->finder.model = &copies->model;
        copies->finder.report = report;
        copies->finder.context = context;
    }
    return copies;
}

static void free_waiting(void *item) {
    if (item)
        buffer_free(&((struct waiting *)item)->hashes);
    free(item);
}

void copies_free(struct copies *copies) {
    if (!copies)
        return;
    contents_free(&copies->model);
    table_free(&copies->waiting, free_waiting);
    waste_free(&copies->finder);
    effects_free(&copies->effects);
    buffer_free(&copies->scratch);
    buffer_free(&copies->snapshots);
    free(copies);
}

struct contents *copies_model(struct copies *copies) {
    return &copies->model;
}

/* Judges a transfer whose call and payload are both here, and learns from it. */
static enum waste resolve(struct copies *copies, struct waiting *transfer) {
    struct movement *movement = &transfer->movement;
    const struct place *place = contents_place(&copies->model, movement->region.memory);
    bool current = place && place->version == transfer->version && !transfer->is_held;
    enum waste waste = WASTE_NONE;
    movement->hashes = BUFFER_ITEMS(&transfer->hashes, struct hash);
    if (movement->copy.direction == TO_DEVICE)
        waste = waste_upload(&copies->finder, movement, current);
    else if (transfer->listed)
        waste_read_back(&copies->finder, movement);
    if (current)
        contents_learn(&copies->model, &movement->region, movement->hashes, movement->copy.call,
                       transfer->provable);
    return waste;
}

static struct waiting *waiting_for(struct copies *copies, uint64_t call) {
    struct waiting *found = table_get(&copies->waiting, call);
    if (!found && copies->waiting.count >= MOST_WAITING) /* payloads that never came */
        table_free(&copies->waiting, free_waiting);
    return found ? found : table_add(&copies->waiting, call, sizeof *found);
}

static bool is_whole(const struct waiting *transfer) {
    return transfer->movement.copy.call && transfer->hashes.size &&
           BUFFER_COUNT(&transfer->hashes, struct hash) == chunk_count(transfer->movement.copy.bytes);
}

/* What a launch has left is known, unless a later command may have changed it. It is never proof, since
 * minimize_copies must work the same with no snapshots. */
static void learn_snapshot(struct copies *copies, const struct data *data, const struct hash *hashes) {
    const struct memory *memory = objects_memory(copies->model.objects, data->memory);
    struct place *place = memory ? contents_place(&copies->model, memory->id) : NULL;
    if (!place || place->version != data->call || place->tangled_at >= data->call ||
        contents_awaits_write(&copies->model, place))
        return;
    struct effect whole = effect_on(memory, transfer_whole(memory), ACCESS_READ);
    if (region_size(&whole.region) == data->size)
        contents_learn(&copies->model, &whole.region, hashes, data->call, false);
}

/* A snapshot may come before its launch has returned. */
static void take_snapshot(struct copies *copies, const struct data *data, const struct hash *hashes) {
    if (data->call <= copies->last_launch) {
        learn_snapshot(copies, data, hashes);
    } else {
        buffer_append(&copies->snapshots, data, sizeof *data);
        buffer_append(&copies->snapshots, hashes, chunk_count(data->size) * sizeof *hashes);
    }
}

static void learn_early_snapshots(struct copies *copies) {
    for (size_t at = 0; !copies->snapshots.failed && at < copies->snapshots.size;) {
        const struct data *data = (const void *)(copies->snapshots.data + at);
        learn_snapshot(copies, data, (const struct hash *)(data + 1));
        at += sizeof *data + chunk_count(data->size) * sizeof(struct hash);
    }
    copies->snapshots.size = 0;
}

void copies_data(struct copies *copies, const struct data *data, const struct hash *hashes) {
    if (data->role == DATA_SNAPSHOT)
        take_snapshot(copies, data, hashes);
    if (!data->memory || (data->role != DATA_INPUT && data->role != DATA_RESULT && data->role != DATA_MAPPED))
        return;
    struct waiting *transfer = waiting_for(copies, data->call);
    if (!transfer)
        return;
    buffer_append(&transfer->hashes, hashes, chunk_count(data->size) * sizeof *hashes);
    transfer->movement.address = data->address;
    if (is_whole(transfer)) {
        resolve(copies, transfer);
        free_waiting(table_remove(&copies->waiting, data->call));
    }
}

void copies_note(struct copies *copies, enum note note, const struct value *values) {
    struct waiting *transfer =
        note == NOTE_HOST_HELD ? waiting_for(copies, value_as_number(&values[0])) : NULL;
    if (transfer)
        transfer->movement.host_held =
            (struct hash){value_as_number(&values[1]), value_as_number(&values[2])};
}

/* Such a command runs at a time that is not yet known, so nothing is learned from it. */
static bool is_held(const struct copies *copies) {
    return copies->model.order.current && copies->model.order.current->held_by;
}

/* A transfer between the host and an object. One that is not `listed` only tells what the object holds. Its
 * payload is proof of that only if `certain`. */
static void host_transfer(struct copies *copies, const struct call *call, const struct effect *effect,
                          bool listed, bool certain) {
    const struct region *region = &effect->region;
    enum direction direction = effect->access & ACCESS_WRITE ? TO_DEVICE : FROM_DEVICE;
    struct place *place = contents_place(&copies->model, region->memory);
    struct waiting *transfer = place ? waiting_for(copies, call->id) : NULL;
    if (!transfer) {
        copies->model.distrusted = true;
        return;
    }
    struct copy copy = {call->id, effect->memory->id, region_size(region), .direction = direction};
    transfer->movement.copy = copy;
    transfer->movement.region = *region;
    transfer->movement.is_map = call->function->operation == OP_MAP || call->function->operation == OP_UNMAP;
    transfer->listed = listed;
    transfer->is_held = is_held(copies);
    transfer->provable = certain && contents_settled(&copies->model, place,
                                                     order_precedes(&copies->model.order, place->writer,
                                                                    copies->model.order.current));
    bool whole = is_whole(transfer);
    if (direction == TO_DEVICE) {
        contents_write(&copies->model, call->id, region, whole && !transfer->is_held);
        place->changed = CHANGE_HOST;
        place->uploaded = true;
        place->unread &= copy.bytes < effect->memory->size;
    } else {
        waste_could_read(&copies->finder, region);
        place->unread &= !listed;
    }
    transfer->version = place->version;
    enum waste waste = copies->has_data ? WASTE_NONE : WASTE_UNKNOWN;
    if (whole)
        waste = resolve(copies, transfer);
    else if (listed)
        waste_unseen(&copies->finder, &copy, waste);
    /* Bytes that are sent again do not make their first sending unused. */
    if (whole && direction == TO_DEVICE && !transfer->is_held && waste != WASTE_REDUNDANT &&
        waste != WASTE_PARTLY_REDUNDANT)
        waste_discarded(&copies->finder, region, "overwritten", call->id);
    if (whole && direction == TO_DEVICE && waste == WASTE_NONE)
        waste_watch(&copies->finder, &transfer->movement);
    if (whole || !copies->has_data)
        free_waiting(table_remove(&copies->waiting, call->id));
}

/* What a fill or a copy leaves is never proof: nobody has seen those bytes. `hashes` may be NULL. */
static void device_write(struct copies *copies, const struct call *call, const struct region *region,
                         const struct hash *hashes, bool changes) {
    struct place *place = contents_place(&copies->model, region->memory);
    if (is_held(copies))
        hashes = NULL;
    else if (changes)
        waste_discarded(&copies->finder, region, "overwritten", call->id);
    if (place && changes)
        place->changed = CHANGE_DEVICE;
    contents_write(&copies->model, call->id, region, hashes);
    if (hashes)
        contents_learn(&copies->model, region, hashes, call->id, false);
}

/* Bytes that are not known get a made-up hash, so that copying them again shows as redundant. */
static const struct hash *source_hashes(struct copies *copies, const struct call *call,
                                        const struct region *src) {

    size_t count;
    const struct extent *pieces = contents_cut(&copies->model, src, NULL, &count);
    buffer_clear(&copies->scratch);
    struct hash *hashes = buffer_extend(&copies->scratch, count * sizeof *hashes);
    if (is_held(copies) || !hashes || !count || !region_is_linear(src))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = contents_find(&copies->model, src->memory, &pieces[i]);
        hashes[i] = known ? known->hash : (struct hash){call->id, i};
    }
    if (!contents_touch(&copies->model, src))
        contents_learn(&copies->model, src, hashes, call->id, false);
    return hashes;
}

static void device_copy(struct copies *copies, const struct call *call, const struct effect *from,
                        const struct effect *to) {
    struct movement movement = {{call->id, to->memory->id, region_size(&to->region), .direction = ON_DEVICE},
                                to->region,
                                .hashes = source_hashes(copies, call, &from->region)};
    waste_could_read(&copies->finder, &from->region);
    enum waste waste = waste_device_copy(&copies->finder, &movement, from->memory->id);
    device_write(copies, call, &to->region, movement.hashes, waste != WASTE_REDUNDANT);
}

/* The hashes of what a fill leaves in a buffer, or NULL. */
static const struct hash *fill_hashes(struct copies *copies, const struct call *call, uint64_t size) {
    const struct value *pattern = call_input(call, ROLE_PATTERN);
    size_t count = chunk_count(size), first = chunk_size(size, 0), period = value_size(pattern);
    buffer_clear(&copies->scratch);
    if ((call->function->flags & API_PIXELS) || !period || CHUNK_SIZE % period || !count ||
        !buffer_extend(&copies->scratch, count * sizeof(struct hash) + first + period))
        return NULL;
    struct hash *hashes = BUFFER_ITEMS(&copies->scratch, struct hash);
    char *chunk = (char *)(hashes + count);
    memcpy(chunk, pattern->bytes, period);
    for (size_t done = period; done < first; done *= 2)
        memcpy(chunk + done, chunk, done < first - done ? done : first - done);
    for (size_t i = 0; i < count; i++)
        hashes[i] = i && i + 1 < count ? hashes[0] : hash_bytes(chunk, chunk_size(size, i));
    return hashes;
}

static void launch(struct copies *copies, const struct call *call) {
    EACH_EFFECT (effect, &copies->effects) {
        struct place *place = contents_place(&copies->model, effect->region.memory);
        if (!place)
            continue;
        if (effect->access & ACCESS_READ)
            waste_could_read(&copies->finder, &effect->region);
        if (effect->access & (ACCESS_WRITE | ACCESS_ASSUMED))
            contents_write(&copies->model, call->id, &effect->region, effect->access & ACCESS_ASSUMED);
        if (effect->access & ACCESS_ASSUMED)
            place->assumed_at = call->id;
        if (effect->access & ACCESS_WRITE) {
            place->changed = CHANGE_DEVICE;
            place->unread = true;
        }
        place->uploaded = false;
    }
    copies->last_launch = call->id;
    learn_early_snapshots(copies);
}

void copies_call(struct copies *copies, const struct call *call, uint64_t overlap, bool alone) {
    struct contents *model = &copies->model;
    const struct effect *from = &copies->effects.source, *to = &copies->effects.destination;
    effects_find(&copies->effects, model->objects, call);
    order_add(&model->order, model->objects, call, overlap);
    model->distrusted |= copies->effects.unknown || (call->function->id == API_clSetUserEventStatus &&
                                                     call_succeeded(call) && call_number(call, ROLE_VALUE));
    if (copies->effects.kernel)
        launch(copies, call);
    else if (from->memory && to->memory)
        device_copy(copies, call, from, to);
    else if (to->memory && !from->access)
        device_write(copies, call, &to->region, fill_hashes(copies, call, region_size(&to->region)), true);
    else if (to->memory)
        host_transfer(copies, call, to, true, alone);
    else if (from->memory && call->function->operation == OP_MAP)
        host_transfer(copies, call, from, call_number(call, ROLE_FLAGS) != CL_MAP_WRITE, false);
    else if (from->memory)
        host_transfer(copies, call, from, true, alone && call_number(call, ROLE_BLOCKING));
    else
        EACH_EFFECT (effect, &copies->effects)
            device_write(copies, call, &effect->region, NULL, true);
}

void copies_destroyed(struct copies *copies, const struct memory *memory, uint64_t call) {
    if (memory->root != memory->id)
        return;
    struct region whole = region_linear(memory->id, 0, memory->size);
    waste_discarded(&copies->finder, &whole, "released", call);
    contents_forget(&copies->model, memory->id);
}
