/* The walk's byte map has a value where nothing can have written. */
#include "analysis/lint/rules.h"

/* Past these, an object counts as written. */
enum { MOST_ROWS = 1 << 12, MOST_SPANS = 1 << 16 };

struct state {
    bool follows_pointers; /* some launch may have written an allocation that it was not given */
};

static void mark_written(struct byte_map *unwritten, const struct region *region) {
    if (!byte_map_count(unwritten, region->memory))
        return;
    if (region->rows * region->slices > MOST_ROWS || byte_map_count(unwritten, region->memory) > MOST_SPANS)
        byte_map_forget(unwritten, region->memory);
    else
        byte_map_put_region(unwritten, region, NULL);
}

/* Gives the first stretch that nothing wrote, and how many such bytes there are in all. */
static uint64_t find_unwritten(const struct byte_map *unwritten, const struct region *region,
                               struct span *first) {
    uint64_t count = 0;
    if (!byte_map_count(unwritten, region->memory) || region->rows * region->slices > MOST_ROWS)
        return 0;
    EACH_RUN (run, region) {
        EACH_SPAN (span, unwritten, region->memory, run.start, run.end) {
            *first = span.value && !count ? span : *first;
            count += span.value ? span.end - span.start : 0;
        }
    }
    return count;
}

static bool is_also_written(const struct effects *effects, uint64_t storage) {
    bool found = false;
    EACH_EFFECT (effect, effects)
        found |= effect->region.memory == storage && (effect->access & ACCESS_WRITE);
    return found;
}

static void check(struct linting *lint, const struct turn *turn, const struct effect *effect) {
    const struct kernel *kernel = turn->effects->kernel;
    struct span first = {0};
    uint64_t count = find_unwritten(&lint->walk.bytes, &effect->region, &first);
    bool is_all = count == region_size(&effect->region),
         is_scratch = kernel && is_also_written(turn->effects, effect->region.memory);
    if (!count || (kernel && (!is_all || !linting_is_sure(effect, ACCESS_READ))))
        return;
    /* A kernel may write before it reads. A transfer may carry bytes along that are never looked at. */
    bool is_sure = is_all && !is_scratch;
    struct occurrence occurrence =
        linting_occurrence(FINDING_NEVER_WRITTEN, is_sure ? SEVERITY_ERROR : SEVERITY_WARNING, turn, effect);
    occurrence.region =
        region_linear(effect->memory->id, first.start - effect->memory->offset, first.end - first.start);
    occurrence.kind = effect->index;
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    buffer_printf(&finding->message,
                  "Nothing has written %s%s when %s reads it%s%s. It holds leftovers, which differ between "
                  "devices and runs.%s",
                  is_all ? "" : "a part of ", linting_memory_name(lint, effect->memory->id).text,
                  linting_call_name(lint, finding->call).text, kernel ? " through " : "",
                  kernel ? linting_argument_name(kernel, effect->index).text : "",
                  is_scratch ? " That is harmless if the kernel writes each value before it reads it." : "");
    buffer_printf(&finding->fix, "Upload or fill it before call %" PRIu64 ".", finding->call);
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    const struct call *call = turn->call;
    const struct objects *objects = &lint->walk.walk.objects;
    const struct memory *created =
        memory_created_by(call->function) ? objects_memory(objects, call_result(call)) : NULL;
    if (created && memory_starts_unwritten(created) && call->id > lint->checkpoint)
        byte_map_put(&lint->walk.bytes, created->id, (struct span){0, created->size, .value = s});
    if (!turn->runs || !turn->command || call->id > lint->first_gap)
        return;
    /* Programs map a new CL_MEM_ALLOC_HOST_PTR buffer, with any flag, just to get pinned memory. */
    const struct memory *mapped =
        call->function->operation == OP_MAP ? objects_memory(objects, transfer_memory(call, ROLE_SRC)) : NULL;
    if (mapped && (call_number(call, ROLE_FLAGS) != CL_MAP_READ || (mapped->flags & CL_MEM_ALLOC_HOST_PTR)))
        byte_map_forget(&lint->walk.bytes, mapped->root);
    s->follows_pointers = s->follows_pointers || effects_may_follow_pointers(turn->effects);
    EACH_EFFECT (effect, turn->effects)
        if ((effect->access & ACCESS_READ) && !(s->follows_pointers && memory_has_address(effect->memory)))
            check(lint, turn, effect);
    EACH_EFFECT (effect, turn->effects)
        if (effect->access & ACCESS_WRITE)
            mark_written(&lint->walk.bytes, &effect->region);
}

const struct lint_rule never_written_rule = {sizeof(struct state), true, .turn = take_turn};
