#include "core/copies.h"

#include <stdlib.h>

enum { MOST_WAITING = 1 << 16 };

/* A transfer whose call or whose payload has yet to come. */
struct waiting {
    struct movement movement; /* its call is 0 until the call has come */
    struct buffer hashes;
    uint64_t version;
    bool provable, listed;
};

struct copies {
    struct whereabouts model;
    struct table waiting;
    struct buffer scratch;
    bool has_data;
    struct verdicts verdicts;
};

struct copies *copies_new(const struct objects *objects, bool has_data,
                          void (*report)(void *context, const struct copy *copy), void *context) {
    struct copies *copies = calloc(1, sizeof *copies);
    if (copies) {
        copies->model.objects = objects;
        copies->has_data = has_data;
        copies->verdicts.model = &copies->model;
        copies->verdicts.report = report;
        copies->verdicts.context = context;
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
    whereabouts_free(&copies->model);
    table_free(&copies->waiting, free_waiting);
    verdicts_free(&copies->verdicts);
    buffer_free(&copies->scratch);
    free(copies);
}

struct whereabouts *copies_model(struct copies *copies) {
    return &copies->model;
}

/* Judges a transfer whose call and payload are both here, and learns from it. */
static enum verdict resolve(struct copies *copies, struct waiting *transfer) {
    struct movement *movement = &transfer->movement;
    const struct place *place = whereabouts_place(&copies->model, movement->copy.memory);
    bool current = place && place->version == transfer->version;
    enum verdict verdict = VERDICT_NEEDED;
    movement->hashes = BUFFER_ITEMS(&transfer->hashes, struct hash);
    if (movement->copy.direction == TO_DEVICE)
        verdict = verdicts_upload(&copies->verdicts, movement, current);
    else if (transfer->listed)
        verdicts_read_back(&copies->verdicts, movement);
    if (current)
        whereabouts_learn(&copies->model, &movement->region, movement->hashes, movement->copy.call,
                          transfer->provable);
    return verdict;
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

void copies_data(struct copies *copies, const struct data *data, const struct hash *hashes) {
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

/* A transfer between the host and `region`. One that is not `listed` only tells what the object holds. Its
 * payload is proof of that only if `certain`. */
static void host_transfer(struct copies *copies, const struct call *call, const struct region *region,
                          enum direction direction, bool listed, bool certain) {
    struct place *place = whereabouts_place(&copies->model, region->memory);
    struct waiting *transfer = place ? waiting_for(copies, call->id) : NULL;
    if (!transfer) {
        copies->model.distrusted = true;
        return;
    }
    struct copy copy = {call->id, region->memory, region_size(region), .direction = direction};
    transfer->movement.copy = copy;
    transfer->movement.region = *region;
    transfer->movement.is_map = call->function->operation == OP_MAP || call->function->operation == OP_UNMAP;
    transfer->listed = listed;
    transfer->provable = certain && whereabouts_settled(&copies->model, place, call_number(call, ROLE_QUEUE));
    bool whole = is_whole(transfer);
    if (direction == TO_DEVICE) {
        whereabouts_write(&copies->model, call, region, whole);
        place->changed = CHANGE_HOST;
        place->uploaded = true;
        place->unread &= copy.bytes < objects_memory(copies->model.objects, copy.memory)->size;
    } else {
        verdicts_could_read(&copies->verdicts, region);
        place->unread &= !listed;
    }
    transfer->version = place->version;
    enum verdict verdict = copies->has_data ? VERDICT_NEEDED : VERDICT_UNKNOWN;
    if (whole)
        verdict = resolve(copies, transfer);
    else if (listed)
        verdicts_unseen(&copies->verdicts, &copy, verdict);
    /* Bytes that are sent again do not make their first sending unused. */
    if (whole && direction == TO_DEVICE && verdict != VERDICT_REDUNDANT &&
        verdict != VERDICT_PARTLY_REDUNDANT)
        verdicts_discarded(&copies->verdicts, region, "overwritten", call->id);
    if (whole && direction == TO_DEVICE && verdict == VERDICT_NEEDED)
        verdicts_watch(&copies->verdicts, &transfer->movement);
    if (whole || !copies->has_data)
        free_waiting(table_remove(&copies->waiting, call->id));
}

/* What a fill or a copy leaves is never proof: nobody has seen those bytes. `hashes` may be NULL. */
static void device_write(struct copies *copies, const struct call *call, const struct region *region,
                         const struct hash *hashes, bool changes) {
    struct place *place = whereabouts_place(&copies->model, region->memory);
    if (place && changes) {
        verdicts_discarded(&copies->verdicts, region, "overwritten", call->id);
        place->changed = CHANGE_DEVICE;
    }
    whereabouts_write(&copies->model, call, region, hashes);
    if (hashes)
        whereabouts_learn(&copies->model, region, hashes, call->id, false);
}

/* Bytes that are not known get a made-up hash, so that copying them again shows as redundant. */
static const struct hash *source_hashes(struct copies *copies, const struct call *call,
                                        const struct region *src) {
    struct place *place = whereabouts_place(&copies->model, src->memory);
    size_t count;
    const struct extent *pieces = whereabouts_cut(&copies->model, src, NULL, &count);
    buffer_clear(&copies->scratch);
    struct hash *hashes = buffer_extend(&copies->scratch, count * sizeof *hashes);
    if (!place || !hashes || !count || !region_is_linear(src))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = contents_find(&place->contents, pieces[i].offset, pieces[i].size);
        hashes[i] = known ? known->hash : (struct hash){call->id, i};
    }
    if (!contents_touch(&place->contents, pieces[0].offset, region_size(src)))
        whereabouts_learn(&copies->model, src, hashes, call->id, false);
    return hashes;
}

static void device_copy(struct copies *copies, const struct call *call, const struct transfer *transfer) {
    const struct region *dst = &transfer->dst;
    struct movement movement = {{call->id, dst->memory, region_size(dst), .direction = ON_DEVICE},
                                *dst,
                                .hashes = source_hashes(copies, call, &transfer->src)};
    verdicts_could_read(&copies->verdicts, &transfer->src);
    enum verdict verdict = verdicts_device_copy(&copies->verdicts, &movement, transfer->src.memory);
    device_write(copies, call, dst, movement.hashes, verdict != VERDICT_REDUNDANT);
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
    const struct kernel *kernel = objects_kernel(copies->model.objects, call_number(call, ROLE_KERNEL));
    copies->model.distrusted |= !kernel;
    struct use use;
    for (size_t cursor = 0; objects_next_use(copies->model.objects, kernel, &cursor, &use);) {
        struct place *place = whereabouts_place(&copies->model, use.memory->id);
        struct region whole = region_linear(use.memory->id, 0, use.memory->size);
        if (!place)
            continue;
        if (use.access & ACCESS_READ)
            verdicts_could_read(&copies->verdicts, &whole);
        if (use.access & (ACCESS_WRITE | ACCESS_ASSUMED))
            whereabouts_write(&copies->model, call, &whole, use.access & ACCESS_ASSUMED);
        if (use.access & ACCESS_ASSUMED)
            place->assumed_at = call->id;
        if (use.access & ACCESS_WRITE) {
            place->changed = CHANGE_DEVICE;
            place->unread = true;
        }
        place->uploaded = false;
    }
}

static void transfer_call(struct copies *copies, const struct call *call, const struct transfer *transfer,
                          bool alone) {
    enum api_operation operation = call->function->operation;
    const struct mapping *mapping = objects_mapping(copies->model.objects, call_number(call, ROLE_MAPPING));
    uint64_t flags = mapping ? mapping->flags : call_number(call, ROLE_FLAGS);
    if (operation == OP_FILL)
        device_write(copies, call, &transfer->dst, fill_hashes(copies, call, region_size(&transfer->dst)),
                     true);
    else if (transfer->src.memory && transfer->dst.memory)
        device_copy(copies, call, transfer);
    else if (operation == OP_MAP && !(flags & CL_MAP_WRITE_INVALIDATE_REGION))
        host_transfer(copies, call, &transfer->src, FROM_DEVICE, flags != CL_MAP_WRITE, false);
    else if (operation == OP_COPY && transfer->src.memory)
        host_transfer(copies, call, &transfer->src, FROM_DEVICE, true,
                      alone && call_number(call, ROLE_BLOCKING));
    else if (transfer->dst.memory && (operation != OP_UNMAP || flags != CL_MAP_READ))
        host_transfer(copies, call, &transfer->dst, TO_DEVICE, true, alone);
}

void copies_call(struct copies *copies, const struct call *call, bool alone) {
    struct transfer transfer;
    if (!call_succeeded(call)) {
        /* A blocking command that reports a failed dependency may have run in part. */
        copies->model.distrusted |= call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        return;
    }
    struct place *created =
        memory_created_by(call->function) ? whereabouts_place(&copies->model, call_result(call)) : NULL;
    if (created && !created->context)
        created->context = call_number(call, ROLE_CONTEXT);
    if (call->function->operation == OP_LAUNCH)
        launch(copies, call);
    else if (objects_transfer(copies->model.objects, call, &transfer))
        transfer_call(copies, call, &transfer, alone);
    else if (call->function->operation >= OP_COPY ||
             ((call->function->flags & API_COMMAND) &&
              (call_number(call, ROLE_FLAGS) & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)))
        copies->model.distrusted = true;
    whereabouts_follow_queues(&copies->model, call);
}

void copies_destroyed(struct copies *copies, const struct memory *memory, uint64_t call) {
    if (memory->root != memory->id)
        return;
    struct region whole = region_linear(memory->id, 0, memory->size);
    verdicts_discarded(&copies->verdicts, &whole, "released", call);
    whereabouts_forget(&copies->model, memory->id);
}
