#include "replay/extract/recorded.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LOOKED_BACK = 64 };

/* From here on a region of the root holds a payload, or unknown bytes if `data.call` is 0. */
struct fact {
    struct data data;
    struct region region;
};

struct history {
    struct buffer facts, before;                /* struct fact, oldest first */
    bool closed;                                /* written since the range ended */
    uint64_t last_call, last_queue, last_write; /* the last command that touched it */
    uint32_t last_thread;
    uint64_t raced; /* the last one that overlapped with another */
};

struct recorded {
    struct plan *plan;
    struct walk walk;
    int64_t unset_user_events;
    bool has_allocations;
    struct history histories[];
};

static size_t index_of(const struct plan *plan, const struct piece *piece) {
    return piece - BUFFER_ITEMS(&plan->pieces, struct piece);
}

static bool covers(const struct region *region, const struct piece *piece) {
    return region_is_linear(region) && region->offset <= piece->offset &&
           region->offset + region_size(region) >= piece->offset + piece->size;
}

static void add_fact(struct recorded *recorded, struct piece *piece, struct fact fact, bool writes) {
    struct history *history = &recorded->histories[index_of(recorded->plan, piece)];
    uint64_t call = recorded->walk.call.id;
    if ((history->closed |= writes && call > recorded->plan->range.last))
        return;
    piece->written |= writes && !piece->existed && call <= recorded->plan->range.first;
    if (fact.data.call && (recorded->unset_user_events > 0 || history->raced == call))
        return;
    if (covers(&fact.region, piece))
        history->facts.size = 0;
    struct fact *facts = BUFFER_ITEMS(&history->facts, struct fact);
    size_t count = BUFFER_COUNT(&history->facts, struct fact);
    for (size_t at = count; at-- && count - at <= MOST_LOOKED_BACK;) {
        if (!memcmp(&facts[at].region, &fact.region, sizeof fact.region)) {
            memmove(facts + at, facts + at + 1, (count - at - 1) * sizeof fact);
            history->facts.size -= sizeof fact;
            break;
        }
    }
    if (fact.data.call || history->facts.size)
        buffer_append(&history->facts, &fact, sizeof fact);
}

static void forget(struct recorded *recorded, struct piece *piece) {
    add_fact(recorded, piece, (struct fact){.region = region_linear(0, piece->offset, piece->size)}, true);
}

static struct fact fact_of(const struct effect *effect, struct data data) {
    struct fact fact = {data, effect->region};
    fact.region.memory = 0;
    fact.region.offset += effect->memory->offset;
    return fact;
}

/* Commands that no queue and thread keep in order are taken to have run as they come, unless their times say
 * otherwise. */
static void check_order(struct recorded *recorded, struct piece *piece, bool writes) {
    struct database *database = &recorded->plan->trace->database;
    struct history *history = &recorded->histories[index_of(recorded->plan, piece)];
    const struct call *call = &recorded->walk.call;
    const struct queue *queue = objects_queue(&recorded->walk.objects, call_number(call, ROLE_QUEUE));
    uint64_t rival = writes ? history->last_call : history->last_write;
    if (!queue)
        return;
    if (rival && rival != call->id &&
        (queue->id != history->last_queue || call->thread != history->last_thread ||
         (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) &&
        database_integer(database,
                         DATABASE_SQL(database,
                                      "SELECT b.start_ns < a.end_ns FROM enqueues a, enqueues b"
                                      " WHERE a.call_id = ? AND b.call_id = ?",
                                      value_number(rival), value_number(call->id)),
                         0)) {
        history->raced = call->id;
        forget(recorded, piece);
    }
    history->last_call = call->id;
    history->last_queue = queue->id;
    history->last_thread = call->thread;
    history->last_write = writes ? call->id : history->last_write;
}

static bool in_range(const struct plan *plan, uint64_t call) {
    return call >= plan->range.first && call <= plan->range.last;
}

static void take_effects(struct recorded *recorded, const struct buffer *effects) {
    struct plan *plan = recorded->plan;
    const struct call *call = &recorded->walk.call;
    bool launch = call->function->operation == OP_LAUNCH && effects_is_work(call);
    bool on_device =
        launch || call->function->operation == OP_FILL || BUFFER_COUNT(effects, struct effect) > 1;
    for (size_t i = 0; i < BUFFER_COUNT(effects, struct effect); i++) {
        const struct effect *effect = &BUFFER_ITEMS(effects, struct effect)[i];
        for (struct piece *piece = NULL; (piece = plan_next_touched(plan, effect, piece));) {
            check_order(recorded, piece, effect->writes);
            if (effect->writes)
                add_fact(recorded, piece, fact_of(effect, (struct data){0}), true);
            piece->is_output |= effect->writes && on_device && in_range(plan, call->id);
        }
    }
    if (!launch || !recorded->has_allocations)
        return;
    /* A stored pointer may lead to any allocation that the launch does not name. */
    PLAN_EACH_PIECE (piece, plan) {
        if (memory_is_allocation(&piece->root) && objects_memory(&recorded->walk.objects, piece->root.id) &&
            recorded->histories[index_of(plan, piece)].last_call != call->id) {
            forget(recorded, piece);
            piece->is_output |= in_range(plan, call->id);
        }
    }
}

static void take_payload(struct recorded *recorded, const struct data *data) {
    struct effect effect;
    if (effects_of_payload(&recorded->walk, data, &effect))
        for (struct piece *piece = NULL; (piece = plan_next_touched(recorded->plan, &effect, piece));)
            add_fact(recorded, piece, fact_of(&effect, *data), effect.writes);
}

static void begin_range(struct recorded *recorded) {
    PLAN_EACH_PIECE (piece, recorded->plan) {
        struct history *history = &recorded->histories[index_of(recorded->plan, piece)];
        buffer_append(&history->before, history->facts.data, history->facts.size);
        piece->existed = objects_memory(&recorded->walk.objects, piece->root.id);
    }
}

static void take_call(struct recorded *recorded, struct call_payloads *payloads, struct buffer *effects) {
    struct plan *plan = recorded->plan;
    const struct call *call = &recorded->walk.call;
    call_payloads_load(payloads, plan->trace, call->id);
    if (call_succeeded(call))
        recorded->unset_user_events +=
            (call->function->id == API_clCreateUserEvent) - (call->function->id == API_clSetUserEventStatus);
    plan->gated |= recorded->unset_user_events > 0 && in_range(plan, call->id);
    /* The host's stores come before the call, and all else after its effects. */
    EACH_CALL_PAYLOAD (payload, payloads)
        if (payload->data.role == DATA_STORE)
            take_payload(recorded, &payload->data);
    if (call->id == plan->range.first)
        begin_range(recorded);
    effects_list(&recorded->walk, effects);
    take_effects(recorded, effects);
    EACH_CALL_PAYLOAD (payload, payloads)
        if (payload->data.role != DATA_STORE)
            take_payload(recorded, &payload->data);
}

static uint64_t gap_after(struct trace *trace, uint64_t call) {
    return database_integer(&trace->database,
                            DATABASE_SQL(&trace->database,
                                         "SELECT min(call) FROM t_gap WHERE call > ?"
                                         " AND call NOT IN (SELECT call FROM t_build)",
                                         value_number(call)),
                            INT64_MAX);
}

struct recorded *recorded_find(struct plan *plan) {
    struct recorded *recorded =
        calloc(1, sizeof *recorded + BUFFER_COUNT(&plan->pieces, struct piece) * sizeof(struct history));
    if (!recorded)
        return NULL;
    struct call_payloads payloads = {0};
    struct buffer effects = {0};
    recorded->plan = plan;
    PLAN_EACH_PIECE (piece, plan)
        recorded->has_allocations |= memory_is_allocation(&piece->root);
    plan_start_walk(plan, &recorded->walk);
    for (uint64_t gap = gap_after(plan->trace, 0); walk_next(&recorded->walk);) {
        if (recorded->walk.call.id >= gap) {
            PLAN_EACH_PIECE (piece, plan)
                if (objects_memory(&recorded->walk.objects, piece->root.id))
                    forget(recorded, piece);
            gap = gap_after(plan->trace, recorded->walk.call.id);
        }
        take_call(recorded, &payloads, &effects);
    }
    walk_end(&recorded->walk);
    call_payloads_free(&payloads);
    buffer_free(&effects);
    return recorded;
}

void recorded_free(struct recorded *recorded) {
    for (size_t i = 0; recorded && i < BUFFER_COUNT(&recorded->plan->pieces, struct piece); i++) {
        buffer_free(&recorded->histories[i].facts);
        buffer_free(&recorded->histories[i].before);
    }
    free(recorded);
}

/* `packed` is NULL for unknown bytes. */
static void apply(const struct region *region, const char *packed, const struct piece *piece,
                  struct holding *holding) {
    uint64_t row = region_is_linear(region) ? region_size(region) : region->width;
    for (uint64_t position = 0; position < region_size(region); position += row) {
        uint64_t at = region_locate(region, position), start = at > piece->offset ? at : piece->offset;
        uint64_t end = at + row < piece->offset + piece->size ? at + row : piece->offset + piece->size;
        if (start >= end)
            continue;
        for (uint64_t i = start - piece->offset; i < end - piece->offset; i++) {
            holding->recorded += (packed != NULL) - holding->is_recorded[i];
            holding->is_recorded[i] = packed;
        }
        if (packed)
            memcpy(holding->bytes + (start - piece->offset), packed + position + (start - at), end - start);
    }
}

bool recorded_load(const struct recorded *recorded, struct piece *piece, bool after, struct error *error) {
    struct trace *trace = recorded->plan->trace;
    const struct history *history = &recorded->histories[index_of(recorded->plan, piece)];
    const struct buffer *facts = after ? &history->facts : &history->before;
    struct holding *holding = after ? &piece->after : &piece->before;
    struct payload payload = {0};
    struct buffer packed = {0};
    if (!(holding->bytes = calloc(1, piece->size)) || !(holding->is_recorded = calloc(1, piece->size)))
        return error_set(error, "%s needs %" PRIu64 " bytes of host memory, which this machine lacks",
                         memory_name(piece->root.kind, piece->root.id).text, piece->size);
    for (size_t i = 0; i < BUFFER_COUNT(facts, struct fact); i++) {
        const struct fact *fact = &BUFFER_ITEMS(facts, struct fact)[i];
        bool known = fact->data.call &&
                     trace_payload(trace, fact->data.call, fact->data.role, fact->data.index, &payload) &&
                     trace_load(trace, &payload, &packed) && packed.size == region_size(&fact->region);
        apply(&fact->region, known ? packed.data : NULL, piece, holding);
    }
    payload_free(&payload);
    buffer_free(&packed);
    return trace_ok(trace, error);
}
