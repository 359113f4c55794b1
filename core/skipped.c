/* The copies that did not happen, and the proof that one need not. */
#include "core/copies.h"

#include <inttypes.h>

struct skipped copies_skipped(struct copies *copies, const struct use *use) {
    const struct place *place = whereabouts_place(copies_model(copies), use->memory->id);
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
    struct whereabouts *model = copies_model(copies);
    const struct memory *memory = objects_memory(model->objects, region->memory);
    const struct place *place = whereabouts_place(model, region->memory);
    /* The host, or a kernel with a stored pointer, can change these with no call. */
    if (!place || memory_is_allocation(memory) || (memory->flags & CL_MEM_USE_HOST_PTR) ||
        !whereabouts_settled(model, place, call_number(call, ROLE_QUEUE)))
        return 0;
    /* Behind a user event, the upload may run after a command that has yet to be enqueued. */
    if (model->unset_user_events)
        return 0;
    size_t count, chunks = chunk_count(region_size(region));
    const struct extent *pieces = whereabouts_cut(model, region, hashes, &count);
    uint64_t bytes = 0, since = 0;
    for (size_t i = 0; count && i < chunks; i++) {
        const struct extent *known = whereabouts_holds(place, &pieces[count == chunks ? i : 0]);
        same[i] = known && known->proven && known->call > place->assumed_at;
        bytes += same[i] ? chunk_size(region_size(region), i) : 0;
        since = same[i] && known->call > since ? known->call : since;
    }
    buffer_printf(reason, "same %s as call %" PRIu64 "; nothing could write them in %s since",
                  text_size(bytes).text, since, whereabouts_name(model, region->memory).text);
    return bytes;
}
