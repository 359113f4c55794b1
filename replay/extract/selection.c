#include "replay/extract/selection.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* What the commands so far have done to a memory object. */
struct usage {
    bool is_used;              /* by any */
    bool is_listed, is_output; /* among the pieces */
};

/* A write by a launch or a transfer outside the range, which ran after one of the range had. A migration that
 * discards contents is none: an extract leaves it out, and the old bytes are as good as any. */
struct intrusion {
    uint64_t call, storage;
};

struct survey {
    struct selection *selection;
    struct error *error;
    struct walk walk;
    struct schedule schedule;
    struct table usages, first_launches; /* struct usage, by memory; a call, by program */
    struct buffer intrusions, cancelled; /* the second has calls */
    size_t intrusions_within;            /* how many came before the range's last command */
    uint64_t waiting;                    /* commands of the range that have not had their turn to run */
    bool follows_pointers;
};

static bool is_work(const struct call *call) {
    return (call->function->flags & API_COMMAND) && call->function->operation >= OP_COPY &&
           call_accepted(call);
}

bool selection_has(const struct selection *selection, const struct call *call) {
    return call->id >= selection->range.first && call->id <= selection->range.last && is_work(call);
}

static void add_piece(struct survey *s, const struct memory *memory, uint64_t queue, bool is_output) {
    const struct memory *root = objects_memory(&s->walk.objects, memory->root);
    struct region span = region_linear(0, memory->offset, memory->size);
    if (!root || !memory->size || !region_fits(&span, root->size))
        return;
    bool whole = root->kind != MEMORY_BUFFER;
    struct piece piece = {*root, whole ? 0 : memory->offset, whole ? root->size : memory->size,
                          .queue = queue, .is_output = is_output};
    buffer_append(&s->selection->pieces, &piece, sizeof piece);
}

static bool take_arguments(struct selection *selection, const struct walk *walk, struct error *error) {
    const struct call *call = &walk->call;
    const struct kernel *kernel = objects_kernel(&walk->objects, call_number(call, ROLE_KERNEL));
    if (!kernel)
        return error_set(error, "the trace does not describe the kernel of call %" PRIu64, call->id);
    needs_add(&selection->needs, OBJECT_KERNEL, kernel->id);
    needs_add(&selection->needs, OBJECT_PROGRAM, kernel->program);
    for (const struct argument *a = kernel->arguments; a < kernel->arguments + kernel->count; a++) {
        if (argument_memory(a) && !objects_memory(&walk->objects, a->id))
            return error_set(error,
                             "cannot extract call %" PRIu64
                             ": its argument %td is memory that the trace does not hold",
                             call->id, a - kernel->arguments);
        if (a->kind == ARGUMENT_SAMPLER || a->kind == ARGUMENT_QUEUE)
            needs_add(&selection->needs, a->kind == ARGUMENT_QUEUE ? OBJECT_QUEUE : OBJECT_SAMPLER, a->id);
        if (!selection->launches)
            buffer_append(&selection->values, a->bytes.data,
                          a->bytes.size - a->bytes.size % sizeof(uint64_t));
    }
    selection->launches++;
    return true;
}

static struct usage *usage_of(struct survey *s, uint64_t memory) {
    struct usage *usage = table_get(&s->usages, memory);
    if (!usage && !(usage = table_add(&s->usages, memory, sizeof *usage)))
        message_out_of_memory();
    return usage;
}

static void take_effect(struct survey *s, const struct turn *turn, const struct effect *effect) {
    const struct memory *memory = effect->memory;
    struct usage *usage = usage_of(s, memory->id);
    bool on_device =
        turn->effects->kernel || turn->effects->source.memory || turn->call->function->operation == OP_FILL;
    bool is_output = on_device && (effect->access & ACCESS_WRITE);
    if (usage->is_listed && (usage->is_output || !is_output))
        return;
    if (!usage->is_listed && !memory->size && (memory->kind != MEMORY_PIPE || usage->is_used))
        error_set(s->error, "cannot extract call %" PRIu64 ": the contents of %s cannot be read%s",
                  turn->call->id, memory_name(memory->kind, memory->id).text,
                  memory->kind == MEMORY_PIPE ? "; use --calls, from its first use on" : "");
    usage->is_listed = true;
    usage->is_output = is_output;
    needs_add(&s->selection->needs, OBJECT_MEMORY, memory->id);
    add_piece(s, memory, call_number(turn->call, ROLE_QUEUE), is_output);
}

static void take_command(struct survey *s, const struct turn *turn) {
    struct selection *selection = s->selection;
    const struct queue *queue = objects_queue(&s->walk.objects, call_number(turn->call, ROLE_QUEUE));
    const struct memory *memory;
    struct queue *copy;
    if (!queue) {
        error_set(s->error, "the trace does not describe the queue of call %" PRIu64, turn->call->id);
        return;
    }
    if (!table_get(&selection->queues, queue->id) &&
        (copy = table_add(&selection->queues, queue->id, sizeof *copy)))
        *copy = *queue;
    needs_add(&selection->needs, OBJECT_QUEUE, queue->id);
    for (size_t cursor = 0;
         !selection->commands && (memory = table_next(&s->walk.objects.memories, &cursor));)
        if (memory_has_address(memory))
            add_piece(s, memory, 0, false);
    selection->commands++;
    s->waiting++;
    s->follows_pointers |= effects_may_follow_pointers(turn->effects);
    EACH_EFFECT (effect, turn->effects)
        take_effect(s, turn, effect);
    if (turn->call->function->operation == OP_LAUNCH)
        take_arguments(selection, &s->walk, s->error);
}

static void enter(struct survey *s, const struct turn *turn) {
    struct selection *selection = s->selection;
    const struct call *call = turn->call;
    const struct kernel *kernel = turn->effects->kernel;
    const struct memory *made =
        memory_created_by(call->function) ? objects_memory(&s->walk.objects, call_result(call)) : NULL;
    if (call_succeeded(call))
        needs_observe(&selection->needs, selection->trace, call);
    if (made && selection->commands && memory_has_address(made))
        add_piece(s, made, 0, false);
    if (kernel && call->id < selection->range.first && !table_get(&s->first_launches, kernel->program))
        table_put(&s->first_launches, kernel->program, (void *)(uintptr_t)call->id);
    if (kernel && selection_has(selection, call) && !selection->earlier_launch)
        selection->earlier_launch = (uintptr_t)table_get(&s->first_launches, kernel->program);
    if (selection_has(selection, call))
        take_command(s, turn);
    EACH_EFFECT (effect, turn->effects)
        usage_of(s, effect->memory->id)->is_used |= is_work(call);
}

/* Leaves out the commands that have been entered and have not run. */
static void cut_here(struct survey *s, struct plan_cut *cut, uint64_t before) {
    struct buffer calls = {0};
    schedule_list_held(&s->schedule, &calls);
    buffer_append(&calls, s->cancelled.data, s->cancelled.size);
    table_free(&cut->omitted, NULL);
    cut->before = before;
    BUFFER_EACH (const uint64_t, call, &calls)
        table_put(&cut->omitted, *call, cut);
    buffer_free(&calls);
}

static void run(struct survey *s, const struct turn *turn) {
    struct selection *selection = s->selection;
    uint64_t id = turn->call->id;
    bool is_chosen = selection_has(selection, turn->call);
    s->waiting -= is_chosen;
    if (turn->command && turn->command->cancelled) {
        buffer_append(&s->cancelled, &id, sizeof id);
    } else if (is_chosen) {
        if (!selection->ran.first) {
            cut_here(s, &selection->start, s->walk.call.id);
            table_put(&selection->start.omitted, selection->ran.first = id, s);
        }
        selection->ran.last = id;
        s->intrusions_within = BUFFER_COUNT(&s->intrusions, struct intrusion);
        if (!s->waiting || s->walk.call.id >= selection->range.last)
            cut_here(s, &selection->end, MAX(s->walk.call.id, selection->range.last) + 1);
    } else if (selection->ran.first && turn->command && is_work(turn->call)) {
        EACH_EFFECT (effect, turn->effects)
            if (effect->access & ACCESS_WRITE)
                buffer_append(&s->intrusions, &(struct intrusion){id, effect->region.memory},
                              sizeof(struct intrusion));
    }
}

static void follow_calls(struct survey *s) {
    uint64_t last = s->selection->range.last;
    walk_start(&s->walk, s->selection->trace, 0);
    walk_as_run(&s->walk, s->selection->fences);
    for (const struct turn *turn; !error_is_set(s->error) &&
                                  (turn = walk_next_turn(&s->walk, &s->schedule)) &&
                                  (s->walk.call.id <= last || s->waiting);) {
        if (turn->is_entered)
            enter(s, turn);
        if (turn->runs)
            run(s, turn);
    }
}

/* Narrows the range to its first and last command. */
static void find_range(struct selection *selection, struct call_range asked) {
    struct call_range *range = &selection->range;
    struct walk walk;
    for (walk_start(&walk, selection->trace, asked.first); walk_next(&walk) && walk.call.id <= asked.last;)
        if (is_work(&walk.call))
            *range = (struct call_range){range->first ? range->first : walk.call.id, walk.call.id};
    walk_end(&walk);
    memcpy(selection->fences, (uint64_t[]){range->first, range->first + 1, range->last + 1},
           sizeof selection->fences);
}

static int compare_pieces(const void *left, const void *right) {
    const struct piece *a = left, *b = right;
    if (a->root.id != b->root.id)
        return a->root.id < b->root.id ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void merge_pieces(struct selection *selection) {
    struct piece *all = BUFFER_ITEMS(&selection->pieces, struct piece), *last = all;
    if (!all)
        return;
    qsort(all, BUFFER_COUNT(&selection->pieces, struct piece), sizeof *all, compare_pieces);
    SELECTION_EACH_PIECE (piece, selection) {
        if (piece->root.id != last->root.id || piece->offset >= last->offset + last->size)
            *++last = *piece;
        else if (piece->offset + piece->size > last->offset + last->size)
            last->size = piece->offset + piece->size - last->offset;
        last->queue = last->queue ? last->queue : piece->queue;
        last->is_output |= piece->is_output;
    }
    selection->pieces.size = (last + 1 - all) * sizeof *all;
}

static bool check_gaps(struct selection *selection, struct error *error) {
    uint64_t gap = lookup_gap_after(selection->trace, selection->range.first - 1);
    char *reason = gap <= selection->range.last ? lookup_gap_reason(selection->trace, gap) : NULL;
    if (reason)
        error_set(error, "cannot extract what could not be recorded, at call %" PRIu64 ": %s", gap, reason);
    free(reason);
    return trace_ok(selection->trace, error) && !error_is_set(error);
}

static bool check_intrusions(const struct survey *s) {
    for (size_t i = 0; i < s->intrusions_within; i++) {
        const struct intrusion *intrusion = &BUFFER_ITEMS(&s->intrusions, struct intrusion)[i];
        SELECTION_EACH_PIECE (piece, s->selection)
            if (piece->root.id == intrusion->storage)
                return error_set(
                    s->error,
                    "cannot extract these calls by themselves: because of a user event, call %" PRIu64
                    " wrote %s in between them; take it too, with --calls",
                    intrusion->call, memory_name(piece->root.kind, piece->root.id).text);
    }
    return true;
}

/* Keeps a damaged trace from taking all of this machine's memory. */
static bool check_sizes(struct selection *selection, struct error *error) {
    struct database *database = &selection->trace->database;
    uint64_t most = database_integer(
        database,
        DATABASE_QUERY(database,
                       "SELECT max(value) FROM device_info WHERE name = 'CL_DEVICE_GLOBAL_MEM_SIZE'"),
        INT64_MAX);
    SELECTION_EACH_PIECE (piece, selection)
        if (piece->queue && piece->size > most)
            return error_set(error, "cannot extract %s: it is larger than the memory of any recorded device",
                             memory_name(piece->root.kind, piece->root.id).text);
    return true;
}

bool selection_make(struct selection *selection, struct trace *trace, struct call_range range,
                    struct error *error) {
    struct survey s = {selection, .error = error};
    *selection = (struct selection){.trace = trace};
    find_range(selection, range);
    if (selection->range.first)
        follow_calls(&s);
    if (trace_ok(trace, error) && !selection->commands)
        error_set(error, "the range holds no launch and no transfer; `cltape dump` lists the calls");
    if (!selection->ran.first)
        error_set(error,
                  "cannot extract call %" PRIu64
                  ": it waited for a user event that failed or was never set, so it did not run",
                  selection->range.first);
    merge_pieces(selection);

    /* A stored pointer may lead a launch to any allocation that it does not name. */
    SELECTION_EACH_PIECE (piece, selection)
        piece->is_output |= s.follows_pointers && memory_has_address(&piece->root) &&
                            (!piece->queue || selection->commands > 1);
    bool made = !error_is_set(error) && check_intrusions(&s) && check_gaps(selection, error) &&
                check_sizes(selection, error);

    walk_end(&s.walk);
    schedule_free(&s.schedule);
    table_free(&s.usages, free);
    table_free(&s.first_launches, NULL);
    buffer_free(&s.intrusions);
    buffer_free(&s.cancelled);
    return made;
}

bool selection_reach(struct selection *selection, struct piece *piece) {
    const struct queue *queue;
    for (size_t cursor = 0; !piece->queue && (queue = table_next(&selection->queues, &cursor));) {
        if (queue->context == piece->root.context) {
            piece->queue = queue->id;
            needs_add(&selection->needs, OBJECT_MEMORY, piece->root.id);
            return true;
        }
    }
    return false;
}

struct piece *selection_next_touched(const struct selection *selection, const struct effect *effect,
                                     struct piece *piece) {
    struct piece *all = BUFFER_ITEMS(&selection->pieces, struct piece);
    uint64_t root = effect->region.memory, start = effect->region.offset;
    size_t count = BUFFER_COUNT(&selection->pieces, struct piece), low = piece ? piece - all + 1 : 0;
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

void selection_free(struct selection *selection) {
    SELECTION_EACH_PIECE (piece, selection) {
        free(piece->before.bytes);
        free(piece->before.is_lacking);
        free(piece->after.bytes);
        free(piece->after.is_lacking);
    }
    needs_free(&selection->needs);
    table_free(&selection->start.omitted, NULL);
    table_free(&selection->end.omitted, NULL);
    table_free(&selection->queues, free);
    buffer_free(&selection->pieces);
    buffer_free(&selection->values);
}

bool selection_check_launch(struct trace *trace, uint64_t call, struct error *error) {
    struct database *database = &trace->database;
    if (database_integer(
            database, DATABASE_SQL(database, "SELECT 1 FROM launches WHERE call_id = ?", value_number(call)),
            0))
        return true;
    char *what = database_text(
        database, DATABASE_SQL(database,
                               "SELECT function || iif(status != 'CL_SUCCESS', ', which gave ' || status, '')"
                               " FROM calls WHERE id = ?",
                               value_number(call)));
    if (trace_ok(trace, error))
        error_set(error, "call %" PRIu64 " is not a launch: it is %s; the `launches` view lists them", call,
                  what ? what : "not in the trace");
    free(what);
    return false;
}
