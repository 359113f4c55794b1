#include "analysis/recall.h"

#include <sys/param.h>

#include "analysis/payload_reader.h"
#include "analysis/races.h"
#include "schema/call_payloads.h"
#include "schema/lookup.h"

/* The value of a byte: where the trace has it, counted from its span's origin. */
struct source {
    enum recall_state state;
    uint64_t call, role, index;   /* of a payload */
    size_t pattern, pattern_size; /* of a fill instead, within `patterns` */

    uint64_t written_at, known_at; /* steps */
};

struct search {
    struct recall *recall;
    struct byte_walk walk;
    struct call_payloads payloads;
    struct races races;
    uint64_t turn; /* as the races count them */
    uint64_t step, taken_at[2];
    uint64_t gap;

    /* The last steps that could write any storage, and any allocation. */
    uint64_t all_spoiled_at, allocations_spoiled_at;
    struct table allocations;

    struct buffer raced; /* struct region: what commands between the two times touched in a race */
};

static uint64_t spoiled_at(const struct search *s, uint64_t storage) {
    return MAX(s->all_spoiled_at, table_get(&s->allocations, storage) ? s->allocations_spoiled_at : 0);
}

static struct source source_of(const struct search *s, uint64_t storage, const struct span *span) {
    struct source source = span->value ? *(struct source *)span->value : (struct source){0};
    source.state = source.known_at < spoiled_at(s, storage) ? RECALL_UNKNOWN : source.state;
    source.written_at = MAX(source.written_at, spoiled_at(s, storage));
    return source;
}

static void put(struct byte_map *map, uint64_t storage, struct span span, struct source source) {
    span.value = &source;
    byte_map_put(map, storage, span);
}

static struct source written_now(const struct search *s, struct source source) {

    source.written_at = source.known_at = s->step;
    return source;
}

static void take(struct search *s, enum recall_time time) {
    struct recall *recall = s->recall;
    for (const struct table_slot *slot = recall->storages.slots;
         slot < recall->storages.slots + recall->storages.capacity; slot++)
        EACH_SPAN (span, &s->walk.bytes, slot->key, 0, slot->key ? UINT64_MAX : 0)
            if (span.value)
                put(&recall->at[time], slot->key, span, source_of(s, slot->key, &span));
    s->taken_at[time] = s->step++;
}

static bool is_between(const struct search *s) {
    return s->taken_at[RECALL_BEFORE] && !s->taken_at[RECALL_AFTER];
}

/* A look at bytes that nothing has written since tells what they were then. */
static void look_back(struct search *s, uint64_t storage, struct span seen, struct source source) {
    for (enum recall_time time = RECALL_BEFORE; time <= RECALL_AFTER; time++) {
        source.state = time == RECALL_AFTER ? RECALL_SEEN : RECALL_DERIVED;
        EACH_SPAN (span, &s->recall->at[time], storage, seen.start,
                   source.written_at <= s->taken_at[time] ? seen.end : 0) {
            const struct source *then = span.value;
            if (then && then->state != RECALL_SEEN)
                put(&s->recall->at[time], storage, (struct span){span.start, span.end, .origin = seen.origin},
                    source);
        }
    }
}

static void apply_payload(struct search *s, const struct data *data) {
    struct source source = {RECALL_SEEN, data->call, data->role, data->index, .known_at = s->step};
    struct effect effect;
    if (!effects_of_payload(s->walk.turn->effects, &s->walk.walk.objects, data, &effect))
        return;
    const struct region *region = &effect.region;
    if (!data_is_output(data->role)) {
        source = written_now(s, source);

        byte_map_put_region(&s->walk.bytes, region, &source);
        return;
    }
    EACH_RUN (run, region) {
        EACH_SPAN (span, &s->walk.bytes, region->memory, run.start, run.end) {
            source.written_at = source_of(s, region->memory, &span).written_at;
            span.origin = run.start - run.position;
            put(&s->walk.bytes, region->memory, span, source);
            look_back(s, region->memory, span, source);
        }
    }
}

static void apply_copy(struct search *s, const struct region *from, const struct region *to) {
    byte_map_copy(&s->walk.bytes, from, to);
    EACH_RUN (run, to) {
        EACH_SPAN (span, &s->walk.bytes, to->memory, run.start, run.end) {
            struct source source = source_of(s, from->memory, &span);
            source.state = source.state == RECALL_SEEN ? RECALL_DERIVED : source.state;
            put(&s->walk.bytes, to->memory, span, written_now(s, source));
        }
    }
}

/* Bytes from the host stay unknown here: their payload follows. A colour would need a device. */
static void apply_write(struct search *s, const struct effect *effect, bool settled) {
    const struct turn *turn = s->walk.turn;
    const struct value *pattern = call_input(turn->call, ROLE_PATTERN);
    struct source source =
        written_now(s, (struct source){RECALL_UNKNOWN, .pattern = s->recall->patterns.size});
    if (settled && turn->effects->source.memory) {
        apply_copy(s, &turn->effects->source.region, &effect->region);
        return;
    }
    if (settled && value_size(pattern) && !(turn->call->function->flags & API_PIXELS)) {
        source.state = RECALL_DERIVED;
        buffer_append(&s->recall->patterns, pattern->bytes, source.pattern_size = pattern->count);
    }
    byte_map_put_region(&s->walk.bytes, &effect->region, &source);
}

/* Returns whether the command's payloads can be trusted. */
static bool apply_effects(struct search *s) {
    const struct turn *turn = s->walk.turn;
    bool settled = !turn->command || !turn->command->cancelled;
    if (turn->effects->unknown)
        s->all_spoiled_at = s->step;
    EACH_EFFECT (effect, turn->effects) {
        bool is_raced = turn->command && races_affect(&s->races, effect->region.memory, s->turn);
        settled &= !is_raced;
        if (is_raced && is_between(s))
            buffer_append(&s->raced, &effect->region, sizeof effect->region);
    }
    if (effects_may_follow_pointers(turn->effects))
        s->allocations_spoiled_at = s->step;
    EACH_EFFECT (effect, turn->effects)
        if (effect->access & ACCESS_WRITE)
            apply_write(s, effect, settled);
    return settled;
}

static void create(struct search *s, const struct memory *memory) {
    struct source source = written_now(
        s, (struct source){.state = memory->foreign || memory->kind == MEMORY_VARIABLE ? RECALL_UNKNOWN
                                                                                       : RECALL_UNWRITTEN});
    put(&s->walk.bytes, memory->id, (struct span){.end = memory->size}, source);
    if (memory_has_address(memory))
        table_put(&s->allocations, memory->id, s);
}

/* The host's stores come before the call that has them. */
static void enter(struct search *s) {
    const struct call *call = s->walk.turn->call;
    const struct memory *made =
        memory_created_by(call->function) ? objects_memory(&s->walk.walk.objects, call_result(call)) : NULL;
    if (call->id >= s->gap) {
        s->all_spoiled_at = s->step++;
        s->gap = lookup_gap_after(s->recall->trace, call->id);
    }
    if (made && made->root == made->id)
        create(s, made);
    EACH_CALL_PAYLOAD (payload, &s->payloads)
        if (payload->data.role == DATA_STORE)
            apply_payload(s, &payload->data);
    s->step++;
}

static void run(struct search *s) {
    uint64_t call = s->walk.turn->call->id;
    if (call == s->recall->first)
        take(s, RECALL_BEFORE);
    /* The recorder waits for a snapshot only while no user event is unset, so later commands may have got
     * ahead. */
    bool settled = apply_effects(s),
         has_snapshots = s->walk.turn->is_entered && !s->walk.schedule.order.unset_user_events;
    EACH_CALL_PAYLOAD (payload, &s->payloads)
        if (payload->data.role != DATA_STORE && settled &&
            (payload->data.role != DATA_SNAPSHOT || has_snapshots))
            apply_payload(s, &payload->data);
    if (call == s->recall->last)
        take(s, RECALL_AFTER);
}

static bool has_unknown(const struct search *s) {
    const struct table *storages = &s->recall->storages;
    for (const struct table_slot *slot = storages->slots; slot < storages->slots + storages->capacity;
         slot++) {
        for (enum recall_time time = RECALL_BEFORE; slot->key && time <= RECALL_AFTER; time++) {
            EACH_SPAN (span, &s->recall->at[time], slot->key, 0, UINT64_MAX) {
                const struct source *then = span.value,
                                    *now = byte_map_at(&s->walk.bytes, slot->key, span.start).value;
                bool is_whole = byte_map_at(&s->walk.bytes, slot->key, span.start).end >= span.end;
                if (then && now && then->state != RECALL_SEEN &&
                    (!is_whole || now->written_at <= s->taken_at[time]))
                    return true;
            }
        }
    }
    return false;
}

/* Whether later calls can tell no more. */
static bool is_done(struct search *s) {
    enum { TURNS_BETWEEN_LOOKS = 1024 };
    return s->taken_at[RECALL_AFTER] && s->turn % TURNS_BETWEEN_LOOKS == 0 && !has_unknown(s);
}

static void forget_raced(struct recall *recall, const struct region *region) {
    for (enum recall_time time = RECALL_BEFORE; time <= RECALL_AFTER; time++) {
        if (recall_has(recall, time, region->memory)) {
            byte_map_put_region(&recall->at[time], region, &(struct source){.state = RECALL_UNKNOWN});
            recall->is_raced = true;
        }
    }
}

void recall_find(struct recall *recall) {
    struct database *database = &recall->trace->database;
    struct search s = {recall, .gap = lookup_gap_after(recall->trace, 0)};
    races_find(&s.races, recall->trace, recall->fences);
    recall->at[RECALL_BEFORE].value_size = recall->at[RECALL_AFTER].value_size = sizeof(struct source);
    byte_walk_start(&s.walk, recall->trace, sizeof(struct source));
    walk_as_run(&s.walk.walk, recall->fences);
    while (byte_walk_next(&s.walk) && (!s.walk.turn->is_entered || !is_done(&s))) {
        s.step++;
        s.turn++;
        call_payloads_load(&s.payloads, recall->trace, s.walk.turn->call->id);
        if (s.walk.turn->is_entered)
            enter(&s);
        if (s.walk.turn->runs)
            run(&s);
    }
    BUFFER_EACH (const struct region, region, &s.raced)
        forget_raced(recall, region);
    if (recall->at[RECALL_BEFORE].failed || recall->at[RECALL_AFTER].failed || recall->patterns.failed ||
        s.raced.failed)
        error_set(&database->error, "%s: out of memory", database->path);
    byte_walk_end(&s.walk);
    call_payloads_free(&s.payloads);
    table_free(&s.allocations, NULL);
    races_free(&s.races);
    buffer_free(&s.raced);
}

bool recall_has(const struct recall *recall, enum recall_time time, uint64_t storage) {
    return byte_map_count(&recall->at[time], storage);
}

void recall_load(const struct recall *recall, enum recall_time time, uint64_t storage, uint64_t offset,
                 uint64_t size, unsigned char *bytes, unsigned char *states) {
    struct payload_reader reader = {.trace = recall->trace};
    EACH_SPAN (span, &recall->at[time], storage, offset, offset + size) {
        const struct source *source = span.value;
        enum recall_state state = source ? source->state : RECALL_UNKNOWN;
        uint64_t position = span.start - span.origin, length = span.end - span.start;
        unsigned char *to = bytes + (span.start - offset);
        if (state >= RECALL_SEEN && source->pattern_size) {
            for (uint64_t i = 0; i < length; i++)
                to[i] = recall->patterns.data[source->pattern + (position + i) % source->pattern_size];
        } else if (state >= RECALL_SEEN &&
                   !(payload_reader_open(&reader, source->call, source->role, source->index) &&
                     payload_reader_copy(&reader, position, length, to))) {
            state = RECALL_UNKNOWN;
        }
        memset(states + (span.start - offset), (int)state, length);
    }
    payload_reader_free(&reader);
}

void recall_free(struct recall *recall) {
    table_free(&recall->storages, NULL);
    byte_map_free(&recall->at[RECALL_BEFORE]);
    byte_map_free(&recall->at[RECALL_AFTER]);
    buffer_free(&recall->patterns);
}
