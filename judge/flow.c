#include "judge/flow.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tool/message.h"

/* A set is an array of words. The first holds doubts, and the others a bit for each kernel. */
typedef uint64_t *set;

/* Past this many ranges an object is followed as one, which can only make a kernel count as read. */
enum { MOST_RANGES = 64 };

struct range_sources {
    uint64_t start, end;
    set sources;
};

/* An object that owns its bytes. Its ranges may overlap. */
struct root {
    struct buffer ranges;
    uint64_t last, queue; /* its last command */
    uint64_t used_until,
        written_until;  /* the last calls that were entered while a command on it had not returned */
    uint64_t contested; /* the last command that overlapped with another in that way */
    bool unordered;     /* some such command has no times */
};

struct flow {
    struct trace *trace;
    struct walk walk;
    bool walking;
    struct buffer names; /* char *: the launched kernels, sorted */
    struct table roots;
    size_t words, read_count;
    set read, scratch;
    set pointed; /* what may have come into any allocation through a stored pointer */
};

static set new_set(const struct flow *flow) {
    return judge_allocate(flow->words * sizeof(uint64_t));
}

static void unite(const struct flow *flow, set to, const uint64_t *from) {
    for (size_t i = 0; i < flow->words; i++)
        to[i] |= from[i];
}

static void free_root(void *item) {
    struct root *root = item;
    for (size_t i = 0; root && i < BUFFER_COUNT(&root->ranges, struct range_sources); i++)
        free(BUFFER_ITEMS(&root->ranges, struct range_sources)[i].sources);
    if (root)
        buffer_free(&root->ranges);
    free(root);
}

static void on_destroy(void *flow, const struct memory *memory, uint64_t call) {
    (void)call;
    free_root(table_remove(&((struct flow *)flow)->roots, memory->id));
}

struct flow *flow_start(struct trace *trace) {
    struct flow *flow = judge_allocate(sizeof *flow);
    sqlite3_stmt *row =
        DATABASE_QUERY(&trace->database, "SELECT DISTINCT CAST(ifnull(name, '') AS TEXT) FROM t_kernel WHERE "
                                         "id IN (SELECT kernel FROM t_argset) ORDER BY 1");
    while (database_step(&trace->database, row))
        if (sqlite3_column_text(row, 0))
            buffer_append(&flow->names, &(char *){judge_copy((const char *)sqlite3_column_text(row, 0))},
                          sizeof(char *));
    if (flow->names.failed)
        message_out_of_memory();
    flow->trace = trace;
    flow->words = 2 + BUFFER_COUNT(&flow->names, char *) / 64;
    flow->read = new_set(flow);
    flow->scratch = new_set(flow);
    flow->pointed = new_set(flow);
    return flow;
}

void flow_end(struct flow *flow) {
    for (size_t i = 0; i < BUFFER_COUNT(&flow->names, char *); i++)
        free(BUFFER_ITEMS(&flow->names, char *)[i]);
    if (flow->walking)
        walk_end(&flow->walk);
    buffer_free(&flow->names);
    table_free(&flow->roots, free_root);
    free(flow->read);
    free(flow->scratch);
    free(flow->pointed);
    free(flow);
}

static struct root *root_of(struct flow *flow, const struct memory *memory) {
    struct root *root = table_get(&flow->roots, memory->root);
    if (!root && !(root = table_add(&flow->roots, memory->root, sizeof *root)))
        message_out_of_memory();
    return root;
}

/* A pipe has no size. */
static struct range_sources range_of(const struct memory *memory, const struct region *region) {
    uint64_t start = memory->offset + region->offset;
    return (struct range_sources){start, start + MAX(region_span(region), 1), NULL};
}

/* Adds the sources of a region to the scratch set. */
static void gather(struct flow *flow, const struct memory *memory, const struct region *region) {
    const struct buffer *ranges = &root_of(flow, memory)->ranges;
    struct range_sources wanted = range_of(memory, region);
    for (size_t i = 0; i < BUFFER_COUNT(ranges, struct range_sources); i++) {
        const struct range_sources *range = &BUFFER_ITEMS(ranges, struct range_sources)[i];
        if (range->start < wanted.end && wanted.start < range->end)
            unite(flow, flow->scratch, range->sources);
    }
    if (memory_is_allocation(memory))
        unite(flow, flow->scratch, flow->pointed);
    flow->scratch[0] |= (root_of(flow, memory)->unordered ? DOUBT_ORDER : 0) |
                        (memory->flags & CL_MEM_USE_HOST_PTR ? DOUBT_HOST_MEMORY : 0);
}

/* Adds the scratch set to the sources of a region. With `replaces`, those that it covers are gone. */
static void scatter(struct flow *flow, const struct memory *memory, const struct region *region,
                    bool replaces) {
    struct buffer *ranges = &root_of(flow, memory)->ranges;
    struct range_sources *all = BUFFER_ITEMS(ranges, struct range_sources), added = range_of(memory, region);
    size_t count = BUFFER_COUNT(ranges, struct range_sources), kept = 0;
    bool is_empty = true;
    for (size_t i = 0; i < flow->words; i++)
        is_empty &= !flow->scratch[i];
    for (size_t i = 0; i < count; i++) {
        bool covered = added.start <= all[i].start && all[i].end <= added.end;
        if (replaces && covered) {
            free(all[i].sources);
            continue;
        }
        if (!is_empty &&
            ((covered && all[i].end - all[i].start == added.end - added.start) || kept + 1 == MOST_RANGES)) {
            all[i] = (struct range_sources){MIN(all[i].start, added.start), MAX(all[i].end, added.end),
                                            all[i].sources};
            unite(flow, all[i].sources, flow->scratch);
            is_empty = true;
        }
        all[kept++] = all[i];
    }
    ranges->size = kept * sizeof added;
    if (is_empty)
        return;
    unite(flow, added.sources = new_set(flow), flow->scratch);
    buffer_append(ranges, &added, sizeof added);
    if (ranges->failed)
        message_out_of_memory();
}

/* Device times tell which of two such commands came first (schema/overtaken.h). */
static void check_order(struct flow *flow, const struct memory *memory, bool writes) {
    const struct call *call = &flow->walk.call;
    const struct queue *queue = objects_queue(&flow->walk.objects, call_number(call, ROLE_QUEUE));
    struct database *database = &flow->trace->database;
    struct root *root = root_of(flow, memory);
    if (!queue || (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return;
    if (root->queue == queue->id && root->last != call->id &&
        call->id <= (writes ? root->used_until : root->written_until)) {
        root->contested = call->id;
        root->unordered |=
            !database_integer(database,
                              DATABASE_SQL(database, "SELECT duration NOTNULL FROM t_timing WHERE call = ?",
                                           value_number(call->id)),
                              0);
    }
    root->queue = queue->id;
    root->last = call->id;
    root->used_until = MAX(root->used_until, call->id + flow->walk.overlap);
    root->written_until = MAX(root->written_until, writes ? call->id + flow->walk.overlap : 0);
}

static int by_name(const void *name, const void *item) {
    return strcmp(name, *(char *const *)item);
}

static void add_kernel(struct flow *flow, const struct kernel *kernel) {
    char **found = flow->names.size ? bsearch(kernel->name, flow->names.data,
                                              BUFFER_COUNT(&flow->names, char *), sizeof *found, by_name)
                                    : NULL;
    size_t bit = found ? found - BUFFER_ITEMS(&flow->names, char *) : 0;
    flow->scratch[1 + bit / 64] |= (uint64_t)(found != NULL) << bit % 64;
}

static void apply_launch(struct flow *flow, const struct kernel *kernel) {
    const struct objects *objects = &flow->walk.objects;
    bool has_output = false, has_memory = false, has_allocation = false;
    struct use use;
    for (size_t cursor = 0; objects_next_use(objects, kernel, &cursor, &use);) {
        struct region whole = transfer_whole(use.memory);
        check_order(flow, use.memory, use.access & ACCESS_WRITE);
        if (use.access & ACCESS_READ)
            gather(flow, use.memory, &whole);
        has_memory = true;
        has_output |= use.access & ACCESS_WRITE;
        has_allocation |= memory_is_allocation(use.memory);
    }
    add_kernel(flow, kernel);
    /* A kernel with no other output must be casting its `const` away. */
    for (size_t cursor = 0; objects_next_use(objects, kernel, &cursor, &use);) {
        struct region whole = transfer_whole(use.memory);
        if (use.access & (has_output ? ACCESS_WRITE : ACCESS_ASSUMED))
            scatter(flow, use.memory, &whole, false);
    }
    if (has_allocation || !has_memory)
        unite(flow, flow->pointed, flow->scratch);
}

static void apply(struct flow *flow) {
    const struct call *call = &flow->walk.call;
    const struct objects *objects = &flow->walk.objects;
    const struct kernel *kernel = objects_kernel(objects, call_number(call, ROLE_KERNEL));
    struct transfer transfer;
    if (call->function->operation < OP_COPY || (call->returned && call->status != CL_SUCCESS))
        return;
    memset(flow->scratch, 0, flow->words * sizeof *flow->scratch);
    if (kernel)
        apply_launch(flow, kernel);
    if (kernel || !objects_transfer(objects, call, &transfer))
        return;
    const struct memory *src = objects_memory(objects, transfer.src.memory),
                        *dst = objects_memory(objects, transfer.dst.memory);
    if (src) {
        check_order(flow, src, false);
        gather(flow, src, &transfer.src);
    }
    if (dst) { /* an unmap may leave any byte as it was */
        check_order(flow, dst, true);
        scatter(flow, dst, &transfer.dst,
                call->function->operation != OP_UNMAP && region_is_linear(&transfer.dst));
    }
}

/* Applies all calls up to this one. */
static void advance(struct flow *flow, uint64_t call) {
    if (!flow->walking) {
        walk_start(&flow->walk, flow->trace, 0);
        flow->walk.objects.on_destroy = on_destroy;
        flow->walk.objects.context = flow;
        flow->walking = true;
    }
    while (flow->walk.call.id < call && walk_next(&flow->walk))
        apply(flow);
}

/* Leaves the result's sources in the scratch set. */
static const struct memory *gather_result(struct flow *flow, const struct data *result) {
    const struct memory *memory = objects_memory(&flow->walk.objects, result->memory);
    struct region region = region_linear(0, result->offset, result->size);
    struct transfer transfer;
    memset(flow->scratch, 0, flow->words * sizeof *flow->scratch);
    if (memory && result->role == DATA_SNAPSHOT)
        region = transfer_whole(memory);
    else if (flow->walk.call.id == result->call &&
             objects_transfer(&flow->walk.objects, &flow->walk.call, &transfer))
        region = transfer.src;
    if (memory)
        gather(flow, memory, &region);
    return memory;
}

void flow_compared(struct flow *flow, const struct data *result) {
    if (flow->read_count == BUFFER_COUNT(&flow->names, char *))
        return;
    advance(flow, result->call);
    gather_result(flow, result);
    unite(flow, flow->read, flow->scratch);
    flow->read_count = 0;
    for (size_t i = 1; i < flow->words; i++)
        flow->read_count += __builtin_popcountll(flow->read[i]);
}

unsigned flow_doubts(struct flow *flow, const struct data *result) {
    advance(flow, result->call);
    gather_result(flow, result);
    unsigned doubts = flow->scratch[0];
    if (flow->walk.call.id == result->call) /* a call that was entered later may have run first */
        advance(flow, result->call + flow->walk.overlap);
    const struct memory *memory = gather_result(flow, result);
    /* A snapshot is a command of the recorder's, with no time of its own. */
    if (memory && result->role == DATA_SNAPSHOT && root_of(flow, memory)->contested >= result->call)
        doubts |= DOUBT_ORDER;
    return doubts | (flow->scratch[0] & DOUBT_ORDER);
}

bool flow_list_unread(const struct flow *flow, struct remarks *kernels) {
    for (size_t bit = 0; bit < BUFFER_COUNT(&flow->names, char *); bit++)
        if (!(flow->read[1 + bit / 64] >> bit % 64 & 1))
            remarks_add(kernels, BUFFER_ITEMS(&flow->names, char *)[bit], 0);
    return flow->names.size && !flow->read_count;
}

uint64_t flow_first_reader(struct trace *trace, uint64_t memory) {
    uint64_t found = 0;
    struct walk walk;
    struct use use;
    for (walk_start(&walk, trace, 0); !found && walk_next(&walk);) {
        const struct kernel *kernel =
            walk.call.function->operation == OP_LAUNCH && !walk.call.status
                ? objects_kernel(&walk.objects, call_number(&walk.call, ROLE_KERNEL))
                : NULL;
        for (size_t cursor = 0; objects_next_use(&walk.objects, kernel, &cursor, &use);)
            found = use.memory->root == memory ? walk.call.id : found;
    }
    walk_end(&walk);
    return found;
}
