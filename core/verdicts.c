#include "core/verdicts.h"

#include <inttypes.h>

enum { MOST_WATCHED = 256 };

const char *direction_name(enum direction direction) {
    return (const char *const[]){"to_device", "from_device", "on_device"}[direction];
}

const char *verdict_name(enum verdict verdict) {
    return (const char *const[]){NULL,     "redundant", "round_trip", "duplicate", "partly_redundant",
                                 "unused", "needed"}[verdict];
}

static struct text_short named(const struct verdicts *verdicts, uint64_t id) {
    return whereabouts_name(verdicts->model, id);
}

static bool is_exposed(const struct verdicts *verdicts, uint64_t id) {
    const struct memory *memory = objects_memory(verdicts->model->objects, id);
    return memory && memory_is_exposed(memory);
}

/* All of a copy's bytes are wasted, or none, unless it is partly redundant: then `copy.wasted` says. */
__attribute__((format(printf, 4, 5))) static enum verdict
judge(struct verdicts *verdicts, struct copy copy, enum verdict verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_clear(&verdicts->reason);
    buffer_vprintf(&verdicts->reason, format, arguments);
    va_end(arguments);
    if (verdict != VERDICT_PARTLY_REDUNDANT)
        copy.wasted = verdict == VERDICT_NEEDED || verdict == VERDICT_UNKNOWN ? 0 : copy.bytes;
    copy.verdict = verdict;
    copy.reason = buffer_text(&verdicts->reason);
    verdicts->report(verdicts->context, &copy);
    return verdict;
}

struct held {
    uint64_t bytes, call; /* how much of a payload is there already, and the latest call that brought it */
    bool all;
    const char *caveat;
};

static struct held held_in(struct verdicts *verdicts, const struct region *region,
                           const struct hash *hashes) {
    const struct place *place = hashes ? whereabouts_place(verdicts->model, region->memory) : NULL;
    size_t count = 0;
    const struct extent *pieces = place ? whereabouts_cut(verdicts->model, region, hashes, &count) : NULL;
    struct held held = {.all = count > 0,
                        .caveat =
                            verdicts->model->distrusted ? " (assumed: not every command was followed)" : ""};
    for (size_t i = 0; i < count; i++) {
        const struct extent *known = whereabouts_holds(place, &pieces[i]);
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

static enum verdict judge_redundant(struct verdicts *verdicts, const struct copy *copy,
                                    const struct held *held) {
    return judge(verdicts, *copy, VERDICT_REDUNDANT,
                 "same %s as call %" PRIu64 "; no launch could write %s since%s", text_size(copy->bytes).text,
                 held->call, named(verdicts, copy->memory).text, held->caveat);
}

static struct sighting sighting_of(const struct movement *movement) {
    const struct copy *copy = &movement->copy;
    return (struct sighting){hash_bytes(movement->hashes, chunk_count(copy->bytes) * sizeof(struct hash)),
                             copy->call, copy->memory, movement->region.offset};
}

/* Notes that both the host and the object have these bytes now. */
static void remember(struct verdicts *verdicts, const struct movement *movement,
                     const struct sighting *seen) {
    struct extent on_host = {movement->address, movement->copy.bytes, seen->payload, seen->call, false};
    contents_replace(&verdicts->host, on_host.offset, on_host.size, &on_host, 1);
    verdicts->on_device[seen->payload.low % VERDICTS_SIGHTINGS] = *seen;
}

static bool in_another_object(struct verdicts *verdicts, const struct sighting *earlier,
                              const struct sighting *now) {
    return hash_equal(earlier->payload, now->payload) &&
           whereabouts_place(verdicts->model, earlier->memory) !=
               whereabouts_place(verdicts->model, now->memory);
}

/* An object of another context is no use to the kernels of this one. */
static struct held held_by_twin(struct verdicts *verdicts, const struct movement *upload,
                                const struct sighting *twin) {
    const struct place *there = whereabouts_place(verdicts->model, twin->memory);
    const struct place *here = whereabouts_place(verdicts->model, upload->copy.memory);
    struct region region = region_linear(twin->memory, twin->offset, upload->copy.bytes);
    return held_in(verdicts, &region,
                   here && there && here->context == there->context && !is_exposed(verdicts, twin->memory)
                       ? upload->hashes
                       : NULL);
}

static enum verdict judge_upload(struct verdicts *verdicts, const struct movement *upload,
                                 const struct sighting *seen, bool current) {
    struct copy copy = upload->copy;
    const struct sighting *read = &verdicts->read_back[seen->payload.low % VERDICTS_SIGHTINGS];
    const struct sighting *twin = &verdicts->on_device[seen->payload.low % VERDICTS_SIGHTINGS];
    struct text_short size = text_size(copy.bytes), name = named(verdicts, copy.memory);
    struct held held = held_in(verdicts, &upload->region, current ? upload->hashes : NULL), elsewhere;
    if (!upload->is_map && is_exposed(verdicts, copy.memory))
        return judge(verdicts, copy, VERDICT_NEEDED, "the host can read and change %s with no call",
                     name.text);
    if (held.all)
        return judge_redundant(verdicts, &copy, &held);
    if (in_another_object(verdicts, read, seen) && held_by_twin(verdicts, upload, read).all)
        return judge(verdicts, copy, VERDICT_ROUND_TRIP, "call %" PRIu64 " read these %s from %s", read->call,
                     size.text, named(verdicts, read->memory).text);
    if (in_another_object(verdicts, twin, seen) && (elsewhere = held_by_twin(verdicts, upload, twin)).all)
        return judge(verdicts, copy, VERDICT_DUPLICATE, "%s has held the same %s since call %" PRIu64 "%s",
                     named(verdicts, twin->memory).text, size.text, elsewhere.call, elsewhere.caveat);
    if ((copy.wasted = held.bytes))
        return judge(verdicts, copy, VERDICT_PARTLY_REDUNDANT, "%s of %s are in %s since call %" PRIu64 "%s",
                     text_size(held.bytes).text, size.text, name.text, held.call, held.caveat);
    return judge(verdicts, copy, VERDICT_NEEDED, "%s was not known to hold these %s", name.text, size.text);
}

enum verdict verdicts_upload(struct verdicts *verdicts, const struct movement *upload, bool current) {
    struct sighting seen = sighting_of(upload);
    enum verdict verdict = judge_upload(verdicts, upload, &seen, current);
    remember(verdicts, upload, &seen);
    return verdict;
}

void verdicts_read_back(struct verdicts *verdicts, const struct movement *read) {
    const struct copy *copy = &read->copy;
    struct sighting seen = sighting_of(read);
    const struct extent *last = contents_find(&verdicts->host, read->address, copy->bytes);
    /* The program may have changed its own copy since, which only a look just before the read shows. */
    if (last && hash_equal(last->hash, seen.payload) &&
        (read->is_map || hash_equal(read->host_held, seen.payload)))
        judge(verdicts, *copy, VERDICT_REDUNDANT,
              "the host has had the same %s at this address since call %" PRIu64, text_size(copy->bytes).text,
              last->call);
    else
        judge(verdicts, *copy, VERDICT_NEEDED,
              "the host was not known to have these %s of %s at this address", text_size(copy->bytes).text,
              named(verdicts, copy->memory).text);
    remember(verdicts, read, &seen);
    verdicts->read_back[seen.payload.low % VERDICTS_SIGHTINGS] = seen;
}

enum verdict verdicts_device_copy(struct verdicts *verdicts, const struct movement *copy, uint64_t source) {
    struct held held = held_in(verdicts, &copy->region, copy->hashes);
    const struct place *from = whereabouts_place(verdicts->model, source);
    if (from && from->assumed_at > held.call)
        held.caveat = " (assumed, from a const parameter)";
    if (held.all && !is_exposed(verdicts, copy->copy.memory) && !is_exposed(verdicts, source))
        return judge_redundant(verdicts, &copy->copy, &held);
    return judge(verdicts, copy->copy, VERDICT_NEEDED, "%s was not known to hold these %s of %s",
                 named(verdicts, copy->copy.memory).text, text_size(copy->copy.bytes).text,
                 named(verdicts, source).text);
}

void verdicts_unseen(struct verdicts *verdicts, const struct copy *copy, enum verdict verdict) {
    judge(verdicts, *copy, verdict, "its contents were not seen");
}

void verdicts_watch(struct verdicts *verdicts, const struct movement *upload) {
    const struct region *region = &upload->region;
    struct place *place = whereabouts_place(verdicts->model, region->memory);
    const struct memory *memory = objects_memory(verdicts->model->objects, region->memory);
    /* A kernel may reach an allocation through a stored pointer, and the host its own memory, unseen. And
     * behind a user event, a command that was enqueued earlier may yet read the upload. */
    if (!place || memory_is_allocation(memory) || memory_is_exposed(memory) ||
        verdicts->model->unset_user_events || BUFFER_COUNT(&place->fresh, struct upload) >= MOST_WATCHED)
        return;
    struct upload watched = {upload->copy.call, region->memory, memory->offset + region->offset,
                             region_span(region), upload->copy.bytes};
    buffer_append(&place->fresh, &watched, sizeof watched);
}

/* With `how`, the watch ends on the uploads that the region covers; without, on all that it touches. */
static void end_watch(struct verdicts *verdicts, const struct region *region, const char *how,
                      uint64_t call) {
    struct place *place = whereabouts_place(verdicts->model, region->memory);
    if (!place || !place->fresh.size)
        return;
    uint64_t start = objects_memory(verdicts->model->objects, region->memory)->offset + region->offset;
    uint64_t end = start + region_span(region);
    struct upload *fresh = BUFFER_ITEMS(&place->fresh, struct upload);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&place->fresh, struct upload); i++) {
        struct upload upload = fresh[i];
        if (how && start <= upload.offset && upload.offset + upload.span <= end)
            judge(verdicts, (struct copy){upload.call, upload.memory, upload.size, .direction = TO_DEVICE},
                  VERDICT_UNUSED, "%s was %s by call %" PRIu64 " before anything could read it",
                  named(verdicts, upload.memory).text, how, call);
        else if (how || start >= upload.offset + upload.span || upload.offset >= end)
            fresh[kept++] = upload;
    }
    place->fresh.size = kept * sizeof *fresh;
}

void verdicts_could_read(struct verdicts *verdicts, const struct region *region) {
    end_watch(verdicts, region, NULL, 0);
}

void verdicts_discarded(struct verdicts *verdicts, const struct region *region, const char *how,
                        uint64_t call) {
    if (region_is_linear(region) && !verdicts->model->distrusted)
        end_watch(verdicts, region, how, call);
}

void verdicts_free(struct verdicts *verdicts) {
    buffer_free(&verdicts->reason);
    contents_free(&verdicts->host);
}
