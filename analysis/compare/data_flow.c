#include "analysis/compare/data_flow.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/byte_walk.h"
#include "core/base/message.h"
#include "core/recording/options.h"
#include "schema/lookup.h"

/* The value of a byte is the set of its sources: an array of words. The first holds doubts, and the others a
 * bit for each kernel. */
typedef uint64_t *set;

/* Past this many spans a storage is followed as one, which can only make a kernel count as read. */
enum { MOST_SPANS = 128, MOST_RIVALS = 8 };

/* The doubts' word has a bit for each of the first findings that are met, too. */
enum { DOUBT_BITS = 3, MOST_SUSPECTS = 64 - DOUBT_BITS };

/* The first byte of the host's storage stands for what may have come into any allocation through a stored
 * pointer. */
static const struct region POINTED = {.width = 1, .rows = 1, .slices = 1, .row_pitch = 1, .slice_pitch = 1};

/* The commands that threads put on one queue at once, and that use one storage. */
struct contest {
    uint64_t queue;
    struct rival {
        struct moment moment;
        bool writes;
    } rivals[MOST_RIVALS];
    size_t count;
    uint64_t last;  /* call that had a rival */
    bool unordered; /* some such call has no times */
};

struct data_flow {
    struct byte_seeker results;      /* stops at each result */
    struct byte_seeker later;        /* stops after the calls that were entered meanwhile */
    uint64_t horizon, checked_bytes; /* the most of one range of host memory that the recording checked */
    const struct table *involved;
    const struct finding *suspects[MOST_SUSPECTS];
    struct buffer names; /* char *: the launched kernels, sorted */
    size_t words, read_count;
    set read, scratch, merged;
};

static void unite(const struct data_flow *flow, set to, const uint64_t *from) {
    for (size_t i = 0; from && i < flow->words; i++)
        to[i] |= from[i];
}

static void clear(const struct data_flow *flow, set emptied) {
    memset(emptied, 0, flow->words * sizeof *emptied);
}

/* A pipe has no size. */
static uint64_t end_of(const struct region *region) {
    return region->offset + MAX(region_span(region), 1);
}

static void gather_region(struct data_flow *flow, const struct byte_walk *walk, const struct region *region,
                          set into) {
    EACH_SPAN (span, &walk->bytes, region->memory, region->offset, end_of(region))
        unite(flow, into, span.value);
}

/* Adds the sources of what an effect reads to the scratch set. */
static void gather(struct data_flow *flow, const struct byte_walk *walk, const struct effect *effect) {
    const struct contest *contest = table_get(&walk->storages, effect->region.memory);
    gather_region(flow, walk, &effect->region, flow->scratch);
    if (memory_has_address(effect->memory))
        gather_region(flow, walk, &POINTED, flow->scratch);
    flow->scratch[0] |= contest && contest->unordered ? DOUBT_ORDER : 0;
    if (effect->memory->flags & CL_MEM_USE_HOST_PTR)
        flow->scratch[0] |=
            DOUBT_HOST_MEMORY | (effect->memory->size > flow->checked_bytes ? DOUBT_UNCHECKED : 0);
}

/* Adds the scratch set to the sources of a region, or puts it in their place. */
static void scatter(struct data_flow *flow, struct byte_walk *walk, const struct region *region,
                    bool replaces) {
    struct byte_map *map = &walk->bytes;
    if (replaces) {
        byte_map_put(map, region->memory,
                     (struct span){region->offset, end_of(region), .value = flow->scratch});
    } else {
        EACH_SPAN (span, map, region->memory, region->offset, end_of(region)) {
            memcpy(flow->merged, flow->scratch, map->value_size);
            unite(flow, flow->merged, span.value);
            byte_map_put(map, region->memory, (struct span){span.start, span.end, .value = flow->merged});
        }
    }
    if (byte_map_count(map, region->memory) > MOST_SPANS) {
        struct region all = region_linear(region->memory, 0, UINT64_MAX);
        clear(flow, flow->merged);
        gather_region(flow, walk, &all, flow->merged);
        byte_map_put(map, region->memory, (struct span){0, UINT64_MAX, .value = flow->merged});
    }
}

/* The model does not order such commands. Their device times do (schema/overtaken.h), if there are any. */
static void check_order(struct byte_walk *walk, const struct effect *effect) {
    const struct command *command = walk->turn->command;
    const struct queue *queue = command ? objects_queue(&walk->walk.objects, command->queue) : NULL;
    struct contest *contest = table_get(&walk->storages, effect->region.memory);
    bool writes = effect->access & ACCESS_WRITE, is_contested = false;
    size_t kept = 0;
    if (!queue || (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return;
    if (!contest && !(contest = table_add(&walk->storages, effect->region.memory, sizeof *contest)))
        message_out_of_memory();
    for (size_t i = 0; contest->queue == queue->id && i < contest->count; i++) {
        struct rival rival = contest->rivals[i];
        bool is_ordered = rival.moment.step == command->moment.step ||
                          order_precedes(&walk->schedule.order, rival.moment, command) == ORDER_YES;
        is_contested |= !is_ordered && (writes || rival.writes);
        if ((!is_ordered || (rival.writes && !writes)) && kept + 1 < MOST_RIVALS)
            contest->rivals[kept++] = rival;
    }
    contest->rivals[kept] = (struct rival){command->moment, writes};
    contest->count = kept + 1;
    contest->queue = queue->id;
    struct timing timing;
    if (is_contested) {
        contest->last = command->call;
        contest->unordered |= !lookup_timing(walk->walk.trace, command->call, &timing) || !timing.end;
    }
}

static int by_name(const void *name, const void *item) {
    return strcmp(name, *(char *const *)item);
}

static void add_kernel(struct data_flow *flow, const struct kernel *kernel) {
    char **found = flow->names.size ? bsearch(kernel->name, flow->names.data,
                                              BUFFER_COUNT(&flow->names, char *), sizeof *found, by_name)
                                    : NULL;
    size_t bit = found ? found - BUFFER_ITEMS(&flow->names, char *) : 0;
    flow->scratch[1 + bit / 64] |= (uint64_t)(found != NULL) << bit % 64;
}

static void add_suspect(struct data_flow *flow, uint64_t call) {
    const struct finding *finding = flow->involved ? table_get(flow->involved, call) : NULL;
    size_t bit = 0;
    while (finding && bit < MOST_SUSPECTS && flow->suspects[bit] && flow->suspects[bit] != finding)
        bit++;
    if (finding && bit < MOST_SUSPECTS) {
        flow->suspects[bit] = finding;
        flow->scratch[0] |= (uint64_t)1 << (DOUBT_BITS + bit);
    }
}

/* The program may have changed the source after the call, where the recording did not look. */
static bool is_unchecked_upload(const struct data_flow *flow, const struct turn *turn) {
    const struct effect *source = &turn->effects->source;
    return turn->call->function->operation == OP_COPY && !source->memory &&
           !call_number(turn->call, ROLE_BLOCKING) &&
           region_size(&source->region) > MAX(flow->checked_bytes, HOST_CHECKED_BYTES);
}

static void apply(void *context, struct byte_walk *walk) {
    struct data_flow *flow = context;
    const struct effects *effects = walk->turn->effects;
    bool has_allocation = false;
    clear(flow, flow->scratch);
    EACH_EFFECT (effect, effects) {
        check_order(walk, effect);
        if (effect->access & ACCESS_READ)
            gather(flow, walk, effect);
        has_allocation |= memory_has_address(effect->memory);
    }
    if (effects->kernel)
        add_kernel(flow, effects->kernel);
    add_suspect(flow, walk->turn->call->id);
    flow->scratch[0] |= is_unchecked_upload(flow, walk->turn) ? DOUBT_HOST_MEMORY | DOUBT_UNCHECKED : 0;
    EACH_EFFECT (effect, effects)
        if (effect->access & ACCESS_WRITE)
            scatter(flow, walk, &effect->region, effect->certain && region_is_linear(&effect->region));
    if (effects->kernel && (has_allocation || !effects->list.size))
        scatter(flow, walk, &POINTED, false);
}

struct data_flow *data_flow_start(struct trace *trace, bool as_run) {
    struct data_flow *flow = message_allocate(sizeof *flow);
    sqlite3_stmt *row = lookup_launched_kernels(trace);
    while (database_step(&trace->database, row))
        if (sqlite3_column_text(row, 0))
            buffer_append(&flow->names, &(char *){message_copy((const char *)sqlite3_column_text(row, 0))},
                          sizeof(char *));
    if (flow->names.failed)
        message_out_of_memory();
    flow->checked_bytes = trace_options(trace) & OPTION_WATCH_HOST_MEMORY ? UINT64_MAX : HOST_CHECKED_BYTES;
    flow->words = 2 + BUFFER_COUNT(&flow->names, char *) / 64;
    flow->later = (struct byte_seeker){trace, flow->words * sizeof(uint64_t), apply, .context = flow};
    flow->results = flow->later;
    flow->results.as_run = as_run;
    flow->read = message_allocate(3 * flow->later.value_size);
    flow->scratch = flow->read + flow->words;
    flow->merged = flow->scratch + flow->words;
    return flow;
}

void data_flow_end(struct data_flow *flow) {
    BUFFER_EACH (char *, name, &flow->names)
        free(*name);
    buffer_free(&flow->names);
    byte_seeker_end(&flow->results);
    byte_seeker_end(&flow->later);
    free(flow->read);
    free(flow);
}

/* Leaves the result's sources in the scratch set, and tells where it lies. NULL if that is not known. */
static const struct byte_walk *gather_result(struct data_flow *flow, const struct data *result,
                                             struct effect *effect) {
    const struct byte_walk *walk = byte_seeker_go(&flow->results, result->call);
    bool is_known =
        walk->turn && effects_of_payload(walk->turn->effects, &walk->walk.objects, result, effect);
    clear(flow, flow->scratch);
    if (!is_known)
        return NULL;
    gather(flow, walk, effect);
    add_suspect(flow, result->call);
    if (result->role == DATA_SNAPSHOT) {
        add_kernel(flow, walk->turn->effects->kernel);
        EACH_EFFECT (input, walk->turn->effects)
            if (input->access & ACCESS_READ)
                gather(flow, walk, input);
    }
    return walk;
}

void data_flow_compared(struct data_flow *flow, const struct data *result) {
    struct effect effect;
    if (flow->read_count == BUFFER_COUNT(&flow->names, char *) || !gather_result(flow, result, &effect))
        return;
    unite(flow, flow->read, flow->scratch);
    flow->read_count = 0;
    for (size_t i = 1; i < flow->words; i++)
        flow->read_count += __builtin_popcountll(flow->read[i]);
}

unsigned data_flow_doubts(struct data_flow *flow, const struct data *result) {
    struct effect effect;
    const struct byte_walk *walk = gather_result(flow, result, &effect);
    if (!walk)
        return 0;
    unsigned doubts = flow->scratch[0];
    /* A call that was entered later may have run first. */
    flow->horizon = MAX(flow->horizon, walk->walk.call.id + walk->walk.overlap + 1);
    walk = byte_seeker_go(&flow->later, flow->horizon);
    clear(flow, flow->scratch);
    gather(flow, walk, &effect);
    /* A snapshot is a command of the recorder's, with no time of its own. */
    const struct contest *contest = table_get(&walk->storages, effect.region.memory);
    if (contest && result->role == DATA_SNAPSHOT && contest->last >= result->call)
        doubts |= DOUBT_ORDER;
    return doubts | (flow->scratch[0] & DOUBT_ORDER);
}

bool data_flow_is_cancelled(struct data_flow *flow, const struct data *result) {
    const struct turn *turn = byte_seeker_go(&flow->results, result->call)->turn;
    return turn && turn->command && turn->command->cancelled;
}

bool data_flow_list_unread(const struct data_flow *flow, struct remarks *kernels) {
    for (size_t bit = 0; bit < BUFFER_COUNT(&flow->names, char *); bit++)
        if (!(flow->read[1 + bit / 64] >> bit % 64 & 1))
            remarks_add(kernels, BUFFER_ITEMS(&flow->names, char *)[bit], 0);
    return flow->names.size && !flow->read_count;
}

const struct finding *data_flow_suspect(struct trace *trace, const struct table *involved,
                                        const struct data *result) {
    struct data_flow *flow = data_flow_start(trace, false);
    const struct finding *found = NULL;
    struct effect effect;
    flow->involved = involved;
    gather_result(flow, result, &effect);
    for (size_t bit = 0; bit < MOST_SUSPECTS; bit++)
        if ((flow->scratch[0] >> (DOUBT_BITS + bit) & 1) &&
            (!found || flow->suspects[bit]->severity < found->severity))
            found = flow->suspects[bit];
    data_flow_end(flow);
    return found;
}

uint64_t data_flow_first_reader(struct trace *trace, uint64_t memory) {
    uint64_t found = 0;
    struct byte_walk walk;
    for (byte_walk_start(&walk, trace, 0); !found && byte_walk_next(&walk);)
        EACH_EFFECT (effect, walk.turn->effects)
            if (walk.turn->runs && walk.turn->effects->kernel && effect->region.memory == memory)
                found = walk.turn->call->id;
    byte_walk_end(&walk);
    return found;
}
