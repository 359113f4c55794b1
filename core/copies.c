#include "core/copies.h"

#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* Sightings are remembered in caches of a fixed size: a collision can only hide waste. */
enum { SIGHTINGS = 1 << 14, MOST_WAITING = 1 << 16, MOST_FRESH = 256 };

struct sighting {
    struct hash payload;
    uint64_t call, memory, at; /* `at`: a host address, or an offset in the memory */
};

/* A transfer whose call or whose payload has yet to come. */
struct waiting {
    struct buffer hashes;
    uint64_t address;
    struct copy copy; /* its call is 0 until the call has come */
    struct region region;
    uint64_t version;
    bool provable, listed;
};

struct copies {
    struct whereabouts model;
    struct table waiting;
    struct buffer reason, scratch;
    bool has_data;
    void (*report)(void *context, const struct copy *copy);
    void *context;
    struct sighting on_host[SIGHTINGS], read_back[SIGHTINGS], on_device[SIGHTINGS];
};

const char *direction_name(enum direction direction) {
    return (const char *const[]){"to_device", "from_device", "on_device"}[direction];
}

const char *verdict_name(enum verdict verdict) {
    return (const char *const[]){NULL,     "redundant", "round_trip", "duplicate", "partly_redundant",
                                 "unused", "needed"}[verdict];
}

struct copies *copies_new(const struct objects *objects, bool has_data,
                          void (*report)(void *context, const struct copy *copy), void *context) {
    struct copies *copies = calloc(1, sizeof *copies);
    if (copies) {
        copies->model.objects = objects;
        copies->has_data = has_data;
        copies->report = report;
        copies->context = context;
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
    buffer_free(&copies->reason);
    buffer_free(&copies->scratch);
    free(copies);
}

static struct text_short named(const struct copies *copies, uint64_t id) {
    const struct memory *memory = objects_memory(copies->model.objects, id);
    return memory_name(memory ? memory->kind : MEMORY_BUFFER, id);
}

__attribute__((format(printf, 5, 6))) static void judge(struct copies *copies, struct copy copy,
                                                        enum verdict verdict, uint64_t wasted,
                                                        const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_clear(&copies->reason);
    buffer_vprintf(&copies->reason, format, arguments);
    va_end(arguments);
    copy.verdict = verdict;
    copy.wasted = wasted;
    copy.reason = buffer_text(&copies->reason);
    copies->report(copies->context, &copy);
}

/* Ends the watch on the fresh uploads that the region touches. Those that it overwrites whole were unused. */
static void touch_fresh(struct copies *copies, const struct region *region, const char *how, uint64_t call) {
    struct place *place = whereabouts_place(&copies->model, region->memory);
    if (!place || !place->fresh.size)
        return;
    uint64_t start = objects_memory(copies->model.objects, region->memory)->offset + region->offset;
    uint64_t end = start + region_span(region);
    struct upload *fresh = BUFFER_ITEMS(&place->fresh, struct upload);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&place->fresh, struct upload); i++) {
        struct upload upload = fresh[i];
        if (how && region_is_linear(region) && start <= upload.offset && upload.offset + upload.span <= end)
            judge(copies, (struct copy){upload.call, upload.memory, upload.size, .direction = TO_DEVICE},
                  VERDICT_UNUSED, upload.size, "%s was %s by call %" PRIu64 " before anything could read it",
                  named(copies, upload.memory).text, how, call);
        else if (how || start >= upload.offset + upload.span || upload.offset >= end)
            fresh[kept++] = upload;
    }
    place->fresh.size = kept * sizeof *fresh;
}

static void watch_fresh(struct copies *copies, const struct copy *copy, const struct region *region) {
    struct place *place = whereabouts_place(&copies->model, region->memory);
    const struct memory *memory = objects_memory(copies->model.objects, region->memory);
    /* A kernel may reach an allocation through a stored pointer, unseen. */
    if (!place || memory_is_allocation(memory) || BUFFER_COUNT(&place->fresh, struct upload) >= MOST_FRESH)
        return;
    struct upload upload = {copy->call, copy->memory, memory->offset + region->offset, region_span(region),
                            copy->bytes};
    buffer_append(&place->fresh, &upload, sizeof upload);
}

struct held {
    uint64_t bytes, call; /* how much of a payload is there already, and the latest call that brought it */
    bool all, assumed;
};

static struct held held_of(const struct place *place, const struct extent *pieces, size_t count) {
    struct held held = {.all = count > 0};
    for (size_t i = 0; place && i < count; i++) {
        const struct extent *known = whereabouts_holds(place, &pieces[i]);
        held.all &= known != NULL;
        if (known) {
            held.bytes += known->size;
            held.call = known->call > held.call ? known->call : held.call;
            held.assumed |= known->call < place->assumed_at;
        }
    }
    held.all &= place != NULL;
    return held;
}

static const char *caveat(const struct held *held) {
    return held->assumed ? " (assumed, from a const parameter)" : "";
}

static void judge_redundant(struct copies *copies, const struct copy *copy, const struct held *held) {
    judge(copies, *copy, VERDICT_REDUNDANT, copy->bytes,
          "same %s as call %" PRIu64 "; no launch could write %s since%s", text_size(copy->bytes).text,
          held->call, named(copies, copy->memory).text, caveat(held));
}

static bool in_another_object(struct copies *copies, const struct sighting *seen, struct hash payload,
                              uint64_t memory) {
    return hash_equal(seen->payload, payload) &&
           whereabouts_place(&copies->model, seen->memory) != whereabouts_place(&copies->model, memory);
}

/* Returns the verdict. `current`: nothing has changed the object since the upload was enqueued. */
static enum verdict judge_upload(struct copies *copies, const struct waiting *upload, struct hash payload,
                                 bool current) {
    const struct hash *hashes = BUFFER_ITEMS(&upload->hashes, struct hash);
    const struct copy *copy = &upload->copy;
    const struct sighting *read = &copies->read_back[payload.low % SIGHTINGS];
    const struct sighting *twin = &copies->on_device[payload.low % SIGHTINGS];
    size_t count;
    const struct extent *pieces = whereabouts_cut(&copies->model, &upload->region, hashes, &count);
    struct held held =
        held_of(current ? whereabouts_place(&copies->model, copy->memory) : NULL, pieces, count);
    if (held.all) {
        judge_redundant(copies, copy, &held);
        return VERDICT_REDUNDANT;
    }
    if (in_another_object(copies, read, payload, copy->memory)) {
        judge(copies, *copy, VERDICT_ROUND_TRIP, copy->bytes, "call %" PRIu64 " read these %s from %s",
              read->call, text_size(copy->bytes).text, named(copies, read->memory).text);
        return VERDICT_ROUND_TRIP;
    }
    if (in_another_object(copies, twin, payload, copy->memory)) {
        struct region there = region_linear(twin->memory, twin->at, copy->bytes);
        pieces = whereabouts_cut(&copies->model, &there, hashes, &count);
        struct held elsewhere = held_of(whereabouts_place(&copies->model, twin->memory), pieces, count);
        if (elsewhere.all) {
            judge(copies, *copy, VERDICT_DUPLICATE, copy->bytes,
                  "%s has held the same %s since call %" PRIu64 "%s", named(copies, twin->memory).text,
                  text_size(copy->bytes).text, elsewhere.call, caveat(&elsewhere));
            return VERDICT_DUPLICATE;
        }
    }
    if (held.bytes) {
        judge(copies, *copy, VERDICT_PARTLY_REDUNDANT, held.bytes,
              "%s of %s are in %s since call %" PRIu64 "%s", text_size(held.bytes).text,
              text_size(copy->bytes).text, named(copies, copy->memory).text, held.call, caveat(&held));
        return VERDICT_PARTLY_REDUNDANT;
    }
    judge(copies, *copy, VERDICT_NEEDED, 0, "%s was not known to hold these %s",
          named(copies, copy->memory).text, text_size(copy->bytes).text);
    return VERDICT_NEEDED;
}

static void judge_read_back(struct copies *copies, const struct waiting *read, struct hash payload,
                            const struct sighting *last) {
    const struct copy *copy = &read->copy;
    if (last->at == read->address && hash_equal(last->payload, payload))
        judge(copies, *copy, VERDICT_REDUNDANT, copy->bytes,
              "the host has had the same %s at this address since call %" PRIu64, text_size(copy->bytes).text,
              last->call);
    else
        judge(copies, *copy, VERDICT_NEEDED, 0, "the host did not have these %s of %s at this address",
              text_size(copy->bytes).text, named(copies, copy->memory).text);
}

/* Judges a transfer whose call and payload are both here, and learns from it. */
static enum verdict resolve(struct copies *copies, const struct waiting *transfer) {
    const struct copy *copy = &transfer->copy;
    struct place *place = whereabouts_place(&copies->model, copy->memory);
    bool current = place && place->version == transfer->version;
    struct hash payload = hash_bytes(transfer->hashes.data, transfer->hashes.size);
    struct sighting *on_host = &copies->on_host[(transfer->address * 0x9E3779B97F4A7C15u >> 32) % SIGHTINGS];
    struct sighting seen = {payload, copy->call, copy->memory, transfer->region.offset};
    enum verdict verdict = VERDICT_NEEDED;
    if (copy->direction == TO_DEVICE) {
        verdict = judge_upload(copies, transfer, payload, current);
    } else if (transfer->listed) {
        judge_read_back(copies, transfer, payload, on_host);
        copies->read_back[payload.low % SIGHTINGS] = seen;
    }
    copies->on_device[payload.low % SIGHTINGS] = seen;
    if (transfer->listed)
        *on_host = (struct sighting){payload, copy->call, copy->memory, transfer->address};
    if (current) {
        size_t count;
        struct extent *pieces = whereabouts_cut(&copies->model, &transfer->region,
                                                BUFFER_ITEMS(&transfer->hashes, struct hash), &count);
        whereabouts_learn(place, pieces, count, copy->call, transfer->provable);
    }
    return verdict;
}

static struct waiting *waiting_for(struct copies *copies, uint64_t call) {
    struct waiting *found = table_get(&copies->waiting, call);
    if (!found && copies->waiting.count >= MOST_WAITING) /* payloads that never came */
        table_free(&copies->waiting, free_waiting);
    return found ? found : table_add(&copies->waiting, call, sizeof *found);
}

static bool is_whole(const struct waiting *transfer) {
    return transfer->copy.call && transfer->hashes.size &&
           BUFFER_COUNT(&transfer->hashes, struct hash) == chunk_count(transfer->copy.bytes);
}

void copies_data(struct copies *copies, const struct data *data, const struct hash *hashes) {
    if (!data->memory || (data->role != DATA_INPUT && data->role != DATA_RESULT && data->role != DATA_MAPPED))
        return;
    struct waiting *transfer = waiting_for(copies, data->call);
    if (!transfer)
        return;
    buffer_append(&transfer->hashes, hashes, chunk_count(data->size) * sizeof *hashes);
    transfer->address = data->address;
    if (is_whole(transfer)) {
        resolve(copies, transfer);
        free_waiting(table_remove(&copies->waiting, data->call));
    }
}

/* A transfer between the host and `region`. One that is not `listed` only tells what the object holds. */
static void host_transfer(struct copies *copies, const struct call *call, const struct region *region,
                          enum direction direction, bool listed, bool alone) {
    struct place *place = whereabouts_place(&copies->model, region->memory);
    struct waiting *transfer = place ? waiting_for(copies, call->id) : NULL;
    if (!transfer)
        return;
    struct copy copy = {call->id, region->memory, region_size(region), .direction = direction};
    transfer->copy = copy;
    transfer->region = *region;
    transfer->listed = listed;
    transfer->provable = alone && whereabouts_settled(&copies->model, place, call_number(call, ROLE_QUEUE));
    bool whole = is_whole(transfer);
    if (direction == TO_DEVICE) {
        whereabouts_write(&copies->model, call, region, whole);
        place->changed = CHANGE_HOST;
        place->uploaded = true;
    } else {
        touch_fresh(copies, region, NULL, call->id);
    }
    place->unread &= direction == TO_DEVICE
                         ? copy.bytes < objects_memory(copies->model.objects, copy.memory)->size
                         : !listed;
    transfer->version = place->version;
    enum verdict verdict = whole              ? resolve(copies, transfer)
                           : copies->has_data ? VERDICT_NEEDED
                                              : VERDICT_UNKNOWN;
    if (!whole && listed)
        judge(copies, copy, verdict, 0, "its contents were not seen");
    if (whole || !copies->has_data)
        free_waiting(table_remove(&copies->waiting, call->id));
    /* Bytes that are sent again do not make their first sending unused. */
    if (direction == TO_DEVICE && verdict != VERDICT_REDUNDANT && verdict != VERDICT_PARTLY_REDUNDANT &&
        whole)
        touch_fresh(copies, region, "overwritten", call->id);
    if (direction == TO_DEVICE && verdict == VERDICT_NEEDED && whole)
        watch_fresh(copies, &copy, region);
}

static void device_write(struct copies *copies, const struct call *call, const struct region *region,
                         const struct hash *hashes) {
    struct place *place = whereabouts_place(&copies->model, region->memory);
    if (!place)
        return;
    touch_fresh(copies, region, "overwritten", call->id);
    whereabouts_write(&copies->model, call, region, hashes);
    place->changed = CHANGE_DEVICE;
    size_t count = 0;
    struct extent *pieces = hashes ? whereabouts_cut(&copies->model, region, hashes, &count) : NULL;
    whereabouts_learn(place, pieces, count, call->id, false);
}

/* Bytes that are not known get a made-up hash, so that copying them again shows as redundant. */
static const struct hash *source_hashes(struct copies *copies, const struct call *call,
                                        const struct region *src) {
    struct place *place = whereabouts_place(&copies->model, src->memory);
    size_t count;
    struct extent *pieces = whereabouts_cut(&copies->model, src, NULL, &count);
    buffer_clear(&copies->scratch);
    struct hash *hashes = buffer_extend(&copies->scratch, count * sizeof *hashes);
    if (!place || !hashes || !count || !region_is_linear(src))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = contents_find(&place->contents, pieces[i].offset, pieces[i].size);
        hashes[i] = pieces[i].hash = known ? known->hash : (struct hash){call->id, i};
    }
    if (!contents_touch(&place->contents, pieces[0].offset, region_size(src)))
        whereabouts_learn(place, pieces, count, call->id, false);
    return hashes;
}

static void device_copy(struct copies *copies, const struct call *call, const struct transfer *transfer) {
    struct copy copy = {call->id, transfer->dst.memory, region_size(&transfer->dst), .direction = ON_DEVICE};
    touch_fresh(copies, &transfer->src, NULL, call->id);
    const struct hash *hashes = source_hashes(copies, call, &transfer->src);
    size_t count = 0;
    const struct extent *pieces =
        hashes ? whereabouts_cut(&copies->model, &transfer->dst, hashes, &count) : NULL;
    struct held held = held_of(whereabouts_place(&copies->model, copy.memory), pieces, count);
    if (held.all)
        judge_redundant(copies, &copy, &held);
    else
        judge(copies, copy, VERDICT_NEEDED, 0, "%s was not known to hold these %s of %s",
              named(copies, copy.memory).text, text_size(copy.bytes).text,
              named(copies, transfer->src.memory).text);
    if (!held.all)
        device_write(copies, call, &transfer->dst, hashes);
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
            touch_fresh(copies, &whole, NULL, call->id);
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
        device_write(copies, call, &transfer->dst, fill_hashes(copies, call, region_size(&transfer->dst)));
    else if (transfer->src.memory && transfer->dst.memory)
        device_copy(copies, call, transfer);
    else if (operation == OP_MAP && !(flags & CL_MAP_WRITE_INVALIDATE_REGION))
        host_transfer(copies, call, &transfer->src, FROM_DEVICE, flags != CL_MAP_WRITE, false);
    else if (operation == OP_COPY && transfer->src.memory)
        host_transfer(copies, call, &transfer->src, FROM_DEVICE, true, alone);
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
    touch_fresh(copies, &whole, "released", call);
    whereabouts_forget(&copies->model, memory->id);
}

struct skipped copies_skipped(struct copies *copies, const struct use *use) {
    const struct place *place = whereabouts_place(&copies->model, use->memory->id);
    if (!place || memory_is_fine_grained(use->memory))
        return (struct skipped){0};
    return (struct skipped){place->changed, !place->uploaded, place->unread};
}

void copies_print_use(struct buffer *out, const struct use *use, enum change state) {
    static const char *const STATES[] = {"new", "changed on the host", "changed on the device"};
    if (use->argument && use->argument->name)
        buffer_printf(out, "argument '%s'", use->argument->name);
    else
        buffer_printf(out, "argument %" PRIu64, use->index);
    buffer_printf(out, " (access: %s), %s (state: %s)", access_name(use->access),
                  memory_name(use->memory->kind, use->memory->id).text, STATES[state]);
}

uint64_t copies_prove_unchanged(struct copies *copies, const struct call *call, const struct region *region,
                                const struct hash *hashes, bool *same, struct buffer *reason) {
    const struct memory *memory = objects_memory(copies->model.objects, region->memory);
    const struct place *place = whereabouts_place(&copies->model, region->memory);
    /* The host, or a kernel with a stored pointer, can change these with no call. */
    if (!place || memory_is_allocation(memory) || (memory->flags & CL_MEM_USE_HOST_PTR) ||
        !whereabouts_settled(&copies->model, place, call_number(call, ROLE_QUEUE)))
        return 0;
    size_t count, chunks = chunk_count(region_size(region));
    const struct extent *pieces = whereabouts_cut(&copies->model, region, hashes, &count);
    uint64_t bytes = 0, since = 0;
    for (size_t i = 0; count && i < chunks; i++) {
        const struct extent *known = whereabouts_holds(place, &pieces[count == chunks ? i : 0]);
        same[i] = known && known->proven && known->call > place->assumed_at;
        bytes += same[i] ? chunk_size(region_size(region), i) : 0;
        since = same[i] && known->call > since ? known->call : since;
    }
    buffer_printf(reason, "same %s as call %" PRIu64 "; nothing could write them in %s since",
                  text_size(bytes).text, since, named(copies, region->memory).text);
    return bytes;
}
