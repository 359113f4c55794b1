#include "analysis/races.h"

#include "analysis/accesses.h"
#include "analysis/byte_walk.h"
#include "core/base/message.h"
#include "schema/lookup.h"

struct search {
    struct races *races;
    struct byte_walk walk; /* its `storages` are struct accesses, whose `since` is a turn */
    uint64_t turn;
};

static bool ran_before(void *context, const struct access_entry *earlier, const struct access_entry *later) {
    struct search *s = context;
    struct trace *trace = s->walk.walk.trace;
    struct timing first, second;
    if (lookup_timing(trace, later->call, &second) && second.start &&
        lookup_timing(trace, earlier->call, &first) && first.end && first.end <= second.start)
        return true;
    if (region_overlaps(&later->region, 0, &earlier->region, 0))
        byte_map_put(&s->races->turns, later->region.memory,
                     (struct span){earlier->since, s->turn + 1, .value = s});
    return false;
}

static void add(struct search *s, const struct effect *effect) {
    const struct command *command = s->walk.turn->command;
    const struct region *region = &effect->region;
    struct accesses *accesses = table_get(&s->walk.storages, region->memory);
    if (!accesses && !(accesses = table_add(&s->walk.storages, region->memory, sizeof *accesses)))
        message_out_of_memory();
    struct access_entry entry = {{.start = region->offset, .end = region_end(region)},
                                 *region,
                                 command->call,
                                 .writes = effect->access & ACCESS_WRITE,
                                 .since = s->turn};
    accesses_add(accesses, entry,
                 &(struct access_search){&s->walk.schedule.order, command, ran_before, .context = s});
}

void races_find(struct races *races, struct trace *trace, const uint64_t fences[OVERTAKEN_FENCES]) {
    struct search s = {races, .turn = 0};
    *races = (struct races){.turns.value_size = 1};
    byte_walk_start(&s.walk, trace, 0);
    s.walk.free_storage = accesses_free;
    walk_as_run(&s.walk.walk, fences);
    for (s.turn = 1; byte_walk_next(&s.walk); s.turn++) {
        EACH_EFFECT (effect, s.walk.turn->effects)
            if (s.walk.turn->command && s.walk.turn->runs && effect->access && region_size(&effect->region))
                add(&s, effect);
    }
    if (races->turns.failed)
        message_out_of_memory();
    byte_walk_end(&s.walk);
}
