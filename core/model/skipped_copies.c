#include "core/model/skipped_copies.h"

#include <inttypes.h>

struct skipped skipped_copies_find(struct contents *model, const struct memory *memory) {
    const struct place *place = contents_place(model, memory->id);
    if (!place || memory_is_fine_grained(memory))
        return (struct skipped){0};
    return (struct skipped){place->changed, !place->uploaded, place->unread};
}

void skipped_copies_print(struct buffer *out, const struct effect *effect, enum change state) {
    static const char *const STATES[] = {"new", "uploaded earlier", "changed on the device"};
    if (effect->argument && effect->argument->name)
        buffer_printf(out, "argument '%s'", effect->argument->name);
    else
        buffer_printf(out, "argument %" PRIu64, effect->index);
    buffer_printf(out, " (access: %s), %s (state: %s)", access_name(effect->access),
                  memory_name(effect->memory->kind, effect->memory->id).text, STATES[state]);
}

uint64_t skipped_copies_prove(struct contents *model, const struct call *call, const struct effect *written,
                              const struct hash *hashes, bool *same, struct buffer *reason) {
    const struct memory *memory = written->memory;
    const struct region *region = &written->region;
    const struct place *place = contents_place(model, region->memory);

    /* The host, or a kernel with a stored pointer, can change these with no call. */
    if (!place || memory_has_address(memory) || (memory->flags & CL_MEM_USE_HOST_PTR) ||
        !contents_settled(model, place, order_would_precede(&model->order, place->writer, call)))
        return 0;

    size_t count, chunks = chunk_count(region_size(region));
    const struct extent *pieces = contents_cut(model, region, hashes, &count);
    uint64_t bytes = 0, since = 0;
    for (size_t i = 0; count && i < chunks; i++) {
        const struct extent *known = contents_holds(model, region->memory, &pieces[count == chunks ? i : 0]);
        same[i] = known && known->proven && known->call > place->assumed_at;
        bytes += same[i] ? chunk_size(region_size(region), i) : 0;
        since = same[i] && known->call > since ? known->call : since;
    }
    buffer_printf(reason, "same %s as call %" PRIu64 "; nothing could write them in %s since",
                  text_size(bytes).text, since, memory_name(memory->kind, memory->id).text);
    return bytes;
}
