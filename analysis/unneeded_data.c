#include "analysis/unneeded_data.h"

#include "analysis/byte_walk.h"
#include "core/base/message.h"
#include "schema/lookup.h"

/* The byte map has the call that uploaded each byte. */
struct search {
    struct byte_walk walk;
    struct table unseen; /* by call, its own id */
};

static void see(struct search *s, const struct region *region) {
    EACH_SPAN (span, &s->walk.bytes, region->memory, region->offset, region->offset + region_span(region))
        if (span.value)
            table_remove(&s->unseen, *(const uint64_t *)span.value);
}

/* Commands on one in-order queue, or with the host's waits around them, cannot have run in another order. */
static void take_turn(struct search *s, const struct turn *turn, bool is_serial) {
    const struct effects *effects = turn->effects;
    uint64_t call = turn->call->id;
    bool is_ordered = is_serial || (s->walk.schedule.order.idle_at == call &&
                                    (!turn->command || call_number(turn->call, ROLE_BLOCKING)));
    EACH_EFFECT (effect, effects) {
        bool overwrites = effect->certain && effect->access == ACCESS_WRITE && is_ordered &&
                          !(turn->command && turn->command->cancelled);
        bool uploads = overwrites && !effects->source.memory && effects->source.access &&
                       !memory_has_address(effect->memory) && !memory_is_exposed(effect->memory);
        if (!overwrites)
            see(s, &effect->region);
        else if (uploads && !table_put(&s->unseen, call, (void *)(uintptr_t)call))
            message_out_of_memory();
        else
            byte_map_put_region(&s->walk.bytes, &effect->region, uploads ? &call : NULL);
    }
}

void unneeded_data_list(struct trace *trace, struct buffer *calls) {
    struct search s = {0};
    bool is_serial = lookup_is_serial(trace),
         is_known = lookup_gap_after(trace, 0) == INT64_MAX && !lookup_any_command_failed(trace);
    byte_walk_start(&s.walk, trace, sizeof(uint64_t));
    walk_as_run(&s.walk.walk, (uint64_t[OVERTAKEN_FENCES]){0});
    while (is_known && byte_walk_next(&s.walk)) {
        is_known = !s.walk.turn->effects->unknown;
        if (s.walk.turn->runs)
            take_turn(&s, s.walk.turn, is_serial);
    }
    const void *call;
    for (size_t cursor = 0; is_known && (call = table_next(&s.unseen, &cursor));)
        buffer_append(calls, &(uint64_t){(uintptr_t)call}, sizeof(uint64_t));
    byte_walk_end(&s.walk);
    table_free(&s.unseen, NULL);
}
