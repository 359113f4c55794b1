#include "analysis/races.h"

#include "analysis/byte_walk.h"
#include "core/base/message.h"
#include "core/base/ranges.h"
#include "schema/lookup.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_READS_REPLACED = 8 };

/* An effect of a command that a later one could still race with. It stands for those that it came after and
 * covers, too. */
struct use {
    struct range range; /* first, so that the use has its address */
    struct region region;
    uint64_t call, since; /* the first turn that it stands for */
    struct moment moment;
};

struct uses {
    struct ranges reads, writes;
};

struct search {
    struct races *races;
    struct byte_walk walk; /* its `storages` are struct uses */
    uint64_t turn;
};

static bool ran_before(struct search *s, const struct use *use) {
    const struct command *later = s->walk.turn->command;
    struct trace *trace = s->walk.walk.trace;
    struct timing first, second;
    return use->call == later->call ||
           order_precedes(&s->walk.schedule.order, use->moment, later) == ORDER_YES ||
           (lookup_timing(trace, later->call, &second) && second.start &&
            lookup_timing(trace, use->call, &first) && first.end && first.end <= second.start);
}

static bool covers(const struct use *use, const struct use *other) {
    return region_is_linear(&use->region)
               ? use->range.start <= other->range.start && other->range.end <= use->range.end
               : !memcmp(&use->region, &other->region, sizeof use->region);
}

/* Goes through the earlier uses that a new one meets. It takes the place of those that it `can_replace`. */
static void meet(struct search *s, struct use *use, struct ranges *earlier, bool conflicts,
                 bool can_replace) {
    struct range *range = ranges_next(earlier, use->range.start, use->range.end, NULL), *next;
    for (size_t count = 0; range && (conflicts || count < MOST_READS_REPLACED); range = next, count++) {
        struct use *other = (struct use *)range;
        bool has_ended = order_precedes(&s->walk.schedule.order, other->moment, NULL) == ORDER_YES;
        bool is_earlier = has_ended || ran_before(s, other);
        next = ranges_next(earlier, use->range.start, use->range.end, range);
        if (!is_earlier && conflicts && region_overlaps(&use->region, 0, &other->region, 0))
            byte_map_put(&s->races->turns, use->region.memory,
                         (struct span){other->since, s->turn + 1, .value = s});
        if (has_ended || (is_earlier && can_replace && covers(use, other))) {
            use->since = has_ended ? use->since : MIN(use->since, other->since);
            ranges_remove(earlier, range);
            free(other);
        }
    }
}

static void add_use(struct search *s, const struct effect *effect) {
    const struct command *command = s->walk.turn->command;
    const struct region *region = &effect->region;
    struct uses *uses = table_get(&s->walk.storages, region->memory);
    if (!uses && !(uses = table_add(&s->walk.storages, region->memory, sizeof *uses)))
        message_out_of_memory();
    struct use *use = message_allocate(sizeof *use);
    *use = (struct use){{.start = region->offset, .end = region_end(region)},
                        *region,
                        command->call,
                        s->turn,
                        command->moment};
    bool writes = effect->access & ACCESS_WRITE;
    meet(s, use, &uses->writes, true, writes);
    meet(s, use, &uses->reads, writes, true);
    ranges_add(writes ? &uses->writes : &uses->reads, &use->range);
}

static void free_all(struct ranges *ranges) {
    for (struct range *range; (range = ranges->root); free(range))
        ranges_remove(ranges, range);
}

static void free_uses(void *item) {
    struct uses *uses = item;
    free_all(&uses->reads);
    free_all(&uses->writes);
    free(uses);
}

void races_find(struct races *races, struct trace *trace, const uint64_t fences[OVERTAKEN_FENCES]) {
    struct search s = {races, .turn = 0};
    *races = (struct races){.turns.value_size = 1};
    byte_walk_start(&s.walk, trace, 0);
    s.walk.free_storage = free_uses;
    walk_as_run(&s.walk.walk, fences);
    for (s.turn = 1; byte_walk_next(&s.walk); s.turn++) {
        EACH_EFFECT (effect, s.walk.turn->effects)
            if (s.walk.turn->command && s.walk.turn->runs && effect->access && region_size(&effect->region))
                add_use(&s, effect);
    }
    if (races->turns.failed)
        message_out_of_memory();
    byte_walk_end(&s.walk);
}
