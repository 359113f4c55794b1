#include "analysis/lint/rules.h"
#include "core/base/ranges.h"

enum { MOST_MET = 64 };

struct map {
    struct range range; /* first, so that the map has its address. It is that of the whole object. */
    struct region region;
    struct origin origin;
    uint64_t memory;
    bool writes;
};

struct state {
    struct table maps;     /* by call */
    struct table storages; /* struct ranges */
};

static void open_map(struct linting *lint, struct state *s, const struct turn *turn) {
    const struct objects *objects = &lint->walk.walk.objects;
    struct transfer transfer;
    const struct memory *memory = objects_transfer(objects, turn->call, &transfer)
                                      ? objects_memory(objects, transfer.src.memory)
                                      : NULL;
    if (!memory || memory_is_fine_grained(memory) || table_get(&s->maps, turn->call->id))
        return;
    struct map *map = linting_slot(&s->maps, turn->call->id, sizeof *map);
    *map = (struct map){{.start = memory->offset, .end = memory->offset + memory->size},
                        effect_on(memory, transfer.src, 0).region,
                        linting_origin(turn),
                        memory->id,
                        call_number(turn->call, ROLE_FLAGS) != CL_MAP_READ};
    ranges_add(linting_slot(&s->storages, memory->root, sizeof(struct ranges)), &map->range);
}

static void close_map(struct state *s, uint64_t call) {
    struct map *map = table_remove(&s->maps, call);
    struct ranges *maps = map ? table_get(&s->storages, map->region.memory) : NULL;
    if (maps)
        ranges_remove(maps, &map->range);
    free(map);
}

/* For OpenCL an object is mapped as a whole, but drivers mind only the bytes. */
static void check(struct linting *lint, const struct turn *turn, const struct effect *effect,
                  const struct map *map) {
    enum access forbidden = map->writes ? ACCESS_BOTH : ACCESS_WRITE;
    bool overlaps = region_overlaps(&effect->region, 0, &map->region, 0);
    if (!(effect->access & forbidden) || (!overlaps && memory_is_allocation(effect->memory)))
        return;
    struct occurrence occurrence = linting_occurrence(
        FINDING_USED_WHILE_MAPPED,
        overlaps && linting_is_sure(effect, forbidden) ? SEVERITY_ERROR : SEVERITY_WARNING, turn, effect);
    occurrence.other = map->origin;
    occurrence.spoils_outputs = true;
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    buffer_printf(&finding->message, "%s is still mapped for %s by call %" PRIu64 " when %s %s%s. %s",
                  linting_memory_name(lint, map->memory).text, map->writes ? "writing" : "reading",
                  map->origin.call, linting_call_name(lint, finding->call).text,
                  effect->access & ACCESS_WRITE ? "writes " : "reads ", overlaps ? "it" : "other bytes of it",
                  overlaps ? "Where the map is a copy, the host and the device see different bytes."
                           : "OpenCL leaves that undefined too.");
    buffer_printf(&finding->fix, "Unmap it before call %" PRIu64 ".", finding->call);
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    if (turn->call->function->operation == OP_MAP) {
        open_map(lint, s, turn);
        return;
    }
    if (turn->call->function->operation == OP_UNMAP) {
        close_map(s, call_number(turn->call, ROLE_MAPPING));
        return;
    }
    EACH_EFFECT (effect, turn->effects) {
        const struct ranges *maps = s->maps.count ? table_get(&s->storages, effect->region.memory) : NULL;
        const struct range *range = NULL;
        for (int met = 0; maps && met < MOST_MET &&
                          (range = ranges_next(maps, effect->memory->offset,
                                               effect->memory->offset + effect->memory->size, range));
             met++)
            check(lint, turn, effect, (const struct map *)range);
    }
}

static void forget(struct linting *lint, void *state, uint64_t storage) {
    struct state *s = state;
    struct ranges *maps = table_get(&s->storages, storage);
    (void)lint;
    while (maps && maps->root)
        close_map(s, ((struct map *)maps->root)->origin.call);
    free(table_remove(&s->storages, storage));
}

static void end(struct linting *lint, void *state) {
    (void)lint;
    table_free(&((struct state *)state)->maps, free);
    table_free(&((struct state *)state)->storages, free);
}

const struct lint_rule used_while_mapped_rule = {sizeof(struct state), .turn = take_turn, .forget = forget,
                                                 .end = end};
