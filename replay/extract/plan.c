#include "replay/extract/plan.h"

#include <inttypes.h>
#include <stdlib.h>

struct reference {
    enum api_object type;
    uint64_t id;
};

/* An object, with those that it is made from. */
struct node {
    bool needed, listed, used; /* `listed` among the pieces; `used` by any command so far */
    uint64_t context, first_launch;
    struct buffer references;
};

static struct node *node_of(struct plan *plan, enum api_object type, uint64_t id) {
    struct node *node = table_get(&plan->nodes[type], id);
    return node ? node : table_add(&plan->nodes[type], id, sizeof *node);
}

static void refer(struct node *node, enum api_object type, uint64_t id) {
    if (node && id)
        buffer_append(&node->references, &(struct reference){type, id}, sizeof(struct reference));
}

static void need(struct plan *plan, enum api_object type, uint64_t id) {
    if (plan_needs(plan, type, id))
        return;
    struct node stack = {0};
    refer(&stack, type, id);
    while (stack.references.size) {
        stack.references.size -= sizeof(struct reference);
        struct reference top = BUFFER_ITEMS(
            &stack.references, struct reference)[BUFFER_COUNT(&stack.references, struct reference)];
        struct node *node = node_of(plan, top.type, top.id);
        if (node && !node->needed) {
            node->needed = true;
            buffer_append(&stack.references, node->references.data, node->references.size);
        }
    }
    buffer_free(&stack.references);
}

bool plan_needs(const struct plan *plan, enum api_object type, uint64_t id) {
    const struct node *node = table_get(&plan->nodes[type], id);
    return node && node->needed;
}

static void refer_to_inputs(struct node *node, const struct call *call) {
    for (int i = 0; i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        if (parameter->kind == KIND_HANDLE)
            refer(node, parameter->object, value_as_number(&call->inputs[i]));
        for (size_t at = 0; parameter->kind == KIND_HANDLES && at < value_items(&call->inputs[i]); at++)
            refer(node, parameter->object, call->inputs[i].list[at]);
    }
}

static void note_references(struct plan *plan, const struct call *call) {
    struct database *database = &plan->trace->database;
    const struct api_function *function = call->function;
    const struct value *created = &call->outputs[OUTPUT_CREATED];
    enum api_object type = memory_created_by(function) ? OBJECT_MEMORY : function->result;
    if (function->operation == OP_BUILD && !type) {
        refer_to_inputs(node_of(plan, OBJECT_PROGRAM, call_number(call, ROLE_PROGRAM)), call);
    } else if (function->operation == OP_CREATE && !type) {
        type = call_has(call, ROLE_PROGRAM) ? OBJECT_KERNEL : OBJECT_DEVICE;
        for (size_t i = 0; i < value_items(created); i++) {
            struct node *node = node_of(plan, type, created->list[i]);
            refer_to_inputs(node, call);
            if (type == OBJECT_DEVICE) /* the parts of a device are made together */
                refer(node, type, created->list[(i + 1) % created->count]);
        }
    } else if (type && type != OBJECT_EVENT) {
        struct node *node = node_of(plan, type, call_result(call));
        if (function->id != API_clCloneKernel)
            refer_to_inputs(node, call);
        if (node && type == OBJECT_MEMORY) {
            node->context = call_number(call, ROLE_CONTEXT);
            refer(node, type, memory_parent_of(call));
        }
        for (size_t i = 0; type == OBJECT_CONTEXT && i < value_items(created); i++)
            refer(node, OBJECT_DEVICE, created->list[i]);
        if (function->id == API_clCreateProgramWithBinary)
            refer(node, type,
                  database_integer(database,
                                   DATABASE_SQL(database,
                                                "SELECT b.program FROM t_source s JOIN t_build b"
                                                " ON b.id = s.origin WHERE s.program = ?",
                                                value_number(call_result(call))),
                                   0));
    }
}

static void add_piece(struct plan *plan, const struct walk *walk, const struct memory *memory,
                      uint64_t queue) {
    const struct memory *root = objects_memory(&walk->objects, memory->root);
    struct region span = region_linear(0, memory->offset, memory->size);
    if (!root || !memory->size || !region_fits(&span, root->size))
        return;
    bool whole = root->kind != MEMORY_BUFFER;
    struct piece piece = {*root, whole ? 0 : memory->offset, whole ? root->size : memory->size,
                          .queue = queue};
    buffer_append(&plan->pieces, &piece, sizeof piece);
}

static bool take_arguments(struct plan *plan, const struct walk *walk, struct error *error) {
    const struct call *call = &walk->call;
    const struct kernel *kernel = objects_kernel(&walk->objects, call_number(call, ROLE_KERNEL));
    if (!kernel)
        return error_set(error, "the trace does not describe the kernel of call %" PRIu64, call->id);
    need(plan, OBJECT_KERNEL, kernel->id);
    need(plan, OBJECT_PROGRAM, kernel->program);
    for (const struct argument *a = kernel->arguments; a < kernel->arguments + kernel->count; a++) {
        if (argument_memory(a) && !objects_memory(&walk->objects, a->id))
            return error_set(error,
                             "cannot extract call %" PRIu64
                             ": its argument %td is memory that the trace does not hold",
                             call->id, a - kernel->arguments);
        if (a->kind == ARGUMENT_SAMPLER || a->kind == ARGUMENT_QUEUE)
            need(plan, a->kind == ARGUMENT_QUEUE ? OBJECT_QUEUE : OBJECT_SAMPLER, a->id);
        if (!plan->launches)
            buffer_append(&plan->values, a->bytes.data, a->bytes.size - a->bytes.size % sizeof(uint64_t));
    }
    plan->launches++;
    return true;
}

static bool take_command(struct plan *plan, const struct walk *walk, const struct buffer *effects,
                         struct error *error) {
    const struct call *call = &walk->call;
    const struct queue *queue = objects_queue(&walk->objects, call_number(call, ROLE_QUEUE));
    const struct memory *memory;
    struct queue *copy;
    if (!queue)
        return error_set(error, "the trace does not describe the queue of call %" PRIu64, call->id);
    if (!table_get(&plan->queues, queue->id) && (copy = table_add(&plan->queues, queue->id, sizeof *copy)))
        *copy = *queue;
    need(plan, OBJECT_QUEUE, queue->id);
    if (!plan->commands++) {
        plan->range.first = call->id;
        plan->queue = queue->id;
        for (size_t cursor = 0; (memory = table_next(&walk->objects.memories, &cursor));)
            if (memory_is_allocation(memory))
                add_piece(plan, walk, memory, 0);
    }
    plan->range.last = call->id;
    for (size_t i = 0; i < BUFFER_COUNT(effects, struct effect); i++) {
        memory = BUFFER_ITEMS(effects, struct effect)[i].memory;
        struct node *node = node_of(plan, OBJECT_MEMORY, memory->id);
        if (!node || node->listed)
            continue;
        if (!memory->size && (memory->kind != MEMORY_PIPE || node->used))
            return error_set(error, "cannot extract call %" PRIu64 ": the contents of %s cannot be read%s",
                             call->id, memory_name(memory->kind, memory->id).text,
                             memory->kind == MEMORY_PIPE ? "; use --calls, from its first use on" : "");
        node->listed = true;
        need(plan, OBJECT_MEMORY, memory->id);
        add_piece(plan, walk, memory, queue->id);
    }
    return call->function->operation != OP_LAUNCH || take_arguments(plan, walk, error);
}

static void survey(struct plan *plan, struct call_range asked, struct error *error) {
    struct buffer effects = {0};
    struct walk walk;
    const struct call *call = &walk.call;
    walk_start(&walk, plan->trace, 0);
    while (!error_is_set(error) && walk_next(&walk) && call->id <= asked.last) {
        const struct memory *made =
            memory_created_by(call->function) ? objects_memory(&walk.objects, call_result(call)) : NULL;
        if (call_succeeded(call))
            note_references(plan, call);
        if (made && plan->commands && memory_is_allocation(made))
            add_piece(plan, &walk, made, 0);
        if (!effects_is_work(call))
            continue;
        effects_list(&walk, &effects);
        const struct kernel *kernel = objects_kernel(&walk.objects, call_number(call, ROLE_KERNEL));
        struct node *program = kernel ? node_of(plan, OBJECT_PROGRAM, kernel->program) : NULL;
        if (program && call->id < asked.first && !program->first_launch)
            program->first_launch = call->id;
        else if (program && call->id >= asked.first && !plan->earlier_launch)
            plan->earlier_launch = program->first_launch;
        if (call->id >= asked.first)
            take_command(plan, &walk, &effects, error);
        for (size_t i = 0; i < BUFFER_COUNT(&effects, struct effect); i++) {
            struct node *node =
                node_of(plan, OBJECT_MEMORY, BUFFER_ITEMS(&effects, struct effect)[i].memory->id);
            if (node)
                node->used = true;
        }
    }
    walk_end(&walk);
    buffer_free(&effects);
}

static int compare_pieces(const void *left, const void *right) {
    const struct piece *a = left, *b = right;
    if (a->root.id != b->root.id)
        return a->root.id < b->root.id ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void merge_pieces(struct plan *plan) {
    struct piece *all = BUFFER_ITEMS(&plan->pieces, struct piece), *last = all;
    if (!all)
        return;
    qsort(all, BUFFER_COUNT(&plan->pieces, struct piece), sizeof *all, compare_pieces);
    PLAN_EACH_PIECE (piece, plan) {
        if (piece->root.id != last->root.id || piece->offset >= last->offset + last->size)
            *++last = *piece;
        else if (piece->offset + piece->size > last->offset + last->size)
            last->size = piece->offset + piece->size - last->offset;
        last->queue = last->queue ? last->queue : piece->queue;
    }
    plan->pieces.size = (last + 1 - all) * sizeof *all;
}

static bool check_gaps(struct plan *plan, struct error *error) {
    struct database *database = &plan->trace->database;
    char *gap = database_text(database,
                              DATABASE_SQL(database,
                                           "SELECT 'call ' || call || ': ' || reason FROM t_gap"
                                           " WHERE call BETWEEN ? AND ?"
                                           " AND call NOT IN (SELECT call FROM t_build)",
                                           value_number(plan->range.first), value_number(plan->range.last)));
    if (gap)
        error_set(error, "cannot extract what could not be recorded, at %s", gap);
    free(gap);
    return trace_ok(plan->trace, error) && !error_is_set(error);
}

/* Keeps a damaged trace from taking all of this machine's memory. */
static bool check_sizes(struct plan *plan, struct error *error) {
    struct database *database = &plan->trace->database;
    uint64_t most = database_integer(
        database,
        DATABASE_QUERY(database,
                       "SELECT max(value) FROM device_info WHERE name = 'CL_DEVICE_GLOBAL_MEM_SIZE'"),
        INT64_MAX);
    PLAN_EACH_PIECE (piece, plan)
        if (piece->queue && piece->size > most)
            return error_set(error, "cannot extract %s: it is larger than the memory of any recorded device",
                             memory_name(piece->root.kind, piece->root.id).text);
    return true;
}

bool plan_make(struct plan *plan, struct trace *trace, struct call_range range, struct error *error) {
    *plan = (struct plan){.trace = trace};
    survey(plan, range, error);
    if (!trace_ok(trace, error) || error_is_set(error))
        return false;
    if (!plan->commands)
        return error_set(error, "the range holds no launch and no transfer; `cltape dump` lists the calls");
    merge_pieces(plan);
    return check_gaps(plan, error) && check_sizes(plan, error);
}

void plan_start_walk(const struct plan *plan, struct walk *walk) {
    walk_start(walk, plan->trace, 0);
    walk_as_run(walk, (uint64_t[]){plan->range.first, plan->range.first + 1, plan->range.last + 1});
}

bool plan_reach(struct plan *plan, struct piece *piece) {
    const struct node *node = table_get(&plan->nodes[OBJECT_MEMORY], piece->root.id);
    const struct queue *queue;
    for (size_t cursor = 0; node && !piece->queue && (queue = table_next(&plan->queues, &cursor));) {
        if (queue->context == node->context) {
            piece->queue = queue->id;
            need(plan, OBJECT_MEMORY, piece->root.id);
            return true;
        }
    }
    return false;
}

struct piece *plan_next_touched(const struct plan *plan, const struct effect *effect, struct piece *piece) {
    struct piece *all = BUFFER_ITEMS(&plan->pieces, struct piece);
    uint64_t root = effect->memory->root, start = effect->memory->offset + effect->region.offset;
    size_t count = BUFFER_COUNT(&plan->pieces, struct piece), low = piece ? piece - all + 1 : 0;
    for (size_t high = piece ? low : count; low < high;) {
        const struct piece *middle = &all[(low + high) / 2];
        if (middle->root.id < root || (middle->root.id == root && middle->offset + middle->size <= start))
            low = middle - all + 1;
        else
            high = middle - all;
    }
    return low < count && all[low].root.id == root && all[low].offset < start + region_span(&effect->region)
               ? &all[low]
               : NULL;
}

static void free_node(void *node) {
    buffer_free(&((struct node *)node)->references);
    free(node);
}

void plan_free(struct plan *plan) {
    PLAN_EACH_PIECE (piece, plan) {
        free(piece->before.bytes);
        free(piece->before.is_recorded);
        free(piece->after.bytes);
        free(piece->after.is_recorded);
    }
    for (size_t type = 0; type < OBJECT_COUNT; type++)
        table_free(&plan->nodes[type], free_node);
    table_free(&plan->queues, free);
    buffer_free(&plan->pieces);
    buffer_free(&plan->values);
}
