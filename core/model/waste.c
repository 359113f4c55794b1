#include "core/model/waste.h"

#include <inttypes.h>

enum { MOST_WATCHED = 256, HOST = 0 };

struct upload {
    uint64_t call, memory, offset, span, size; /* the offset is in the storage */
};

const char *direction_name(enum direction direction) {
    return (const char *const[]){"to_device", "from_device", "on_device"}[direction];
}

const char *waste_name(enum waste waste) {
    return (const char *const[]){NULL,     "redundant", "round_trip", "duplicate", "partly_redundant",
                                 "unused", "needed"}[waste];
}

static struct text_short named(const struct waste_finder *finder, uint64_t id) {
    const struct memory *memory = objects_memory(finder->model->objects, id);
    return memory_name(memory ? memory->kind : MEMORY_BUFFER, id);
}

static bool is_exposed(const struct waste_finder *finder, uint64_t id) {
    const struct memory *memory = objects_memory(finder->model->objects, id);
    return memory && memory_is_exposed(memory);
}

/* All of a copy's bytes are wasted, or none, unless it is partly redundant: then `copy.wasted` says. */
__attribute__((format(printf, 4, 5))) static enum waste judge(struct waste_finder *finder, struct copy copy,
                                                              enum waste waste, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_clear(&finder->reason);
    buffer_vprintf(&finder->reason, format, arguments);
    va_end(arguments);
    if (waste != WASTE_PARTLY_REDUNDANT)
        copy.wasted = waste == WASTE_NONE || waste == WASTE_UNKNOWN ? 0 : copy.bytes;
    copy.waste = waste;
    copy.reason = buffer_text(&finder->reason);
    finder->report(finder->context, &copy);
    return waste;
}

struct held {
    uint64_t bytes, call; /* how much of a payload is there already, and the latest call that brought it */
    bool all;
    const char *caveat;
};

static struct held held_in(struct waste_finder *finder, const struct region *region,
                           const struct hash *hashes) {
    const struct place *place = hashes ? contents_place(finder->model, region->memory) : NULL;
    size_t count = 0;
    const struct extent *pieces = place ? contents_cut(finder->model, region, hashes, &count) : NULL;
    struct held held = {.all = count > 0,
                        .caveat =
                            finder->model->distrusted ? " (assumed: not every command was followed)" : ""};
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = contents_holds(finder->model, region->memory, &pieces[i]);
        held.all &= known != NULL;
        if (!known)
            continue;
        held.bytes += known->size;
        held.call = known->call > held.call ? known->call : held.call;
        if (known->call < place->assumed_at)
            held.caveat = " (assumed, from a const parameter)";
    }
    return held;
}

static enum waste judge_redundant(struct waste_finder *finder, const struct copy *copy,
                                  const struct held *held) {
    return judge(finder, *copy, WASTE_REDUNDANT,
                 "same %s as call %" PRIu64 "; no launch could write %s since%s", text_size(copy->bytes).text,
                 held->call, named(finder, copy->memory).text, held->caveat);
}

static struct sighting sighting_of(const struct movement *movement) {
    const struct copy *copy = &movement->copy;
    return (struct sighting){hash_bytes(movement->hashes, chunk_count(copy->bytes) * sizeof(struct hash)),
                             copy->call, copy->memory, movement->region.offset};
}

/* Notes that both the host and the object have these bytes now. */
static void remember(struct waste_finder *finder, const struct movement *movement,
                     const struct sighting *seen) {
    struct extent on_host = {movement->address, movement->copy.bytes, seen->payload, seen->call, false};
    contents_put(finder->model, HOST, &on_host);
    finder->on_device[seen->payload.low % WASTE_SIGHTINGS] = *seen;
}

static bool in_another_object(struct waste_finder *finder, const struct sighting *earlier,
                              const struct sighting *now) {
    return hash_equal(earlier->payload, now->payload) &&
           contents_place(finder->model, earlier->memory) != contents_place(finder->model, now->memory);
}

/* An object of another context is no use to the kernels of this one. */
static struct held held_by_twin(struct waste_finder *finder, const struct movement *upload,
                                const struct sighting *twin) {
    const struct memory *there = objects_memory(finder->model->objects, twin->memory),
                        *here = objects_memory(finder->model->objects, upload->copy.memory);
    struct region region = region_linear(there ? there->root : 0, twin->offset, upload->copy.bytes);
    return held_in(finder, &region,
                   here && there && here->context == there->context && !memory_is_exposed(there)
                       ? upload->hashes
                       : NULL);
}

static enum waste judge_upload(struct waste_finder *finder, const struct movement *upload,
                               const struct sighting *seen, bool current) {
    struct copy copy = upload->copy;
    const struct sighting *read = &finder->read_back[seen->payload.low % WASTE_SIGHTINGS];
    const struct sighting *twin = &finder->on_device[seen->payload.low % WASTE_SIGHTINGS];
    struct text_short size = text_size(copy.bytes), name = named(finder, copy.memory);
    struct held held = held_in(finder, &upload->region, current ? upload->hashes : NULL), elsewhere;
    if (!upload->is_map && is_exposed(finder, copy.memory))
        return judge(finder, copy, WASTE_NONE, "the host can read and change %s with no call", name.text);
    if (held.all)
        return judge_redundant(finder, &copy, &held);
    if (in_another_object(finder, read, seen) && held_by_twin(finder, upload, read).all)
        return judge(finder, copy, WASTE_ROUND_TRIP, "call %" PRIu64 " read these %s from %s", read->call,
                     size.text, named(finder, read->memory).text);
    if (in_another_object(finder, twin, seen) && (elsewhere = held_by_twin(finder, upload, twin)).all)
        return judge(finder, copy, WASTE_DUPLICATE, "%s has held the same %s since call %" PRIu64 "%s",
                     named(finder, twin->memory).text, size.text, elsewhere.call, elsewhere.caveat);
    if ((copy.wasted = held.bytes))
        return judge(finder, copy, WASTE_PARTLY_REDUNDANT, "%s of %s are in %s since call %" PRIu64 "%s",
                     text_size(held.bytes).text, size.text, name.text, held.call, held.caveat);
    return judge(finder, copy, WASTE_NONE, "%s was not known to hold these %s", name.text, size.text);
}

enum waste waste_upload(struct waste_finder *finder, const struct movement *upload, bool current) {
    struct sighting seen = sighting_of(upload);
    enum waste waste = judge_upload(finder, upload, &seen, current);
    remember(finder, upload, &seen);
    return waste;
}

void waste_read_back(struct waste_finder *finder, const struct movement *read) {
    const struct copy *copy = &read->copy;
    struct sighting seen = sighting_of(read);
    const struct extent *last =
        contents_find(finder->model, HOST, &(struct extent){.offset = read->address, .size = copy->bytes});
    /* The program may have changed its own copy since, which only a look just before the read shows. */
    if (last && hash_equal(last->hash, seen.payload) &&
        (read->is_map || hash_equal(read->host_held, seen.payload)))
        judge(finder, *copy, WASTE_REDUNDANT,
              "the host has had the same %s at this address since call %" PRIu64, text_size(copy->bytes).text,
              last->call);
    else
        judge(finder, *copy, WASTE_NONE, "the host was not known to have these %s of %s at this address",
              text_size(copy->bytes).text, named(finder, copy->memory).text);
    remember(finder, read, &seen);
    finder->read_back[seen.payload.low % WASTE_SIGHTINGS] = seen;
}

enum waste waste_device_copy(struct waste_finder *finder, const struct movement *copy, uint64_t source) {
    struct held held = held_in(finder, &copy->region, copy->hashes);
    const struct place *from = contents_place(finder->model, source);
    if (from && from->assumed_at > held.call)
        held.caveat = " (assumed, from a const parameter)";
    if (held.all && !is_exposed(finder, copy->copy.memory) && !is_exposed(finder, source))
        return judge_redundant(finder, &copy->copy, &held);
    return judge(finder, copy->copy, WASTE_NONE, "%s was not known to hold these %s of %s",
                 named(finder, copy->copy.memory).text, text_size(copy->copy.bytes).text,
                 named(finder, source).text);
}

void waste_unseen(struct waste_finder *finder, const struct copy *copy, enum waste waste) {
    judge(finder, *copy, waste, "its contents were not seen");
}

void waste_watch(struct waste_finder *finder, const struct movement *upload) {
    const struct region *region = &upload->region;
    struct place *place = contents_place(finder->model, region->memory);
    const struct memory *memory = objects_memory(finder->model->objects, upload->copy.memory),
                        *storage = objects_memory(finder->model->objects, region->memory);
    /* A kernel may reach an allocation through a stored pointer, and the host its own memory, unseen. And
     * behind a user event, a command that was enqueued earlier may yet read the upload. */
    if (!place || !memory || memory_has_address(storage) || memory_is_exposed(memory) ||
        finder->model->order.held || BUFFER_COUNT(&place->fresh, struct upload) >= MOST_WATCHED)
        return;
    struct upload watched = {upload->copy.call, memory->id, region->offset, region_span(region),
                             upload->copy.bytes};
    buffer_append(&place->fresh, &watched, sizeof watched);
}

/* With `how`, the watch ends on the uploads that the region covers; without, on all that it touches. */
static void end_watch(struct waste_finder *finder, const struct region *region, const char *how,
                      uint64_t call) {
    struct place *place = contents_place(finder->model, region->memory);
    if (!place || !place->fresh.size)
        return;
    uint64_t start = region->offset, end = region_end(region);
    struct upload *fresh = BUFFER_ITEMS(&place->fresh, struct upload);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&place->fresh, struct upload); i++) {
        struct upload upload = fresh[i];
        if (how && start <= upload.offset && upload.offset + upload.span <= end)
            judge(finder, (struct copy){upload.call, upload.memory, upload.size, .direction = TO_DEVICE},
                  WASTE_UNUSED, "%s was %s by call %" PRIu64 " before anything could read it",
                  named(finder, upload.memory).text, how, call);
        else if (how || start >= upload.offset + upload.span || upload.offset >= end)
            fresh[kept++] = upload;
    }
    place->fresh.size = kept * sizeof *fresh;
}

void waste_could_read(struct waste_finder *finder, const struct region *region) {
    end_watch(finder, region, NULL, 0);
}

void waste_discarded(struct waste_finder *finder, const struct region *region, const char *how,
                     uint64_t call) {
    if (region_is_linear(region) && !finder->model->distrusted)
        end_watch(finder, region, how, call);
}

void waste_free(struct waste_finder *finder) {
    buffer_free(&finder->reason);
}
