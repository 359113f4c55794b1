#include "analysis/accesses.h"
#include "analysis/lint/rules.h"
#include "schema/lookup.h"

#include <sys/param.h>

/* Past these, a program races so much that more pairs would say nothing new. */
enum { MOST_MET = 1024, MOST_PER_QUEUE = 16, MOST_REPORTED = 4 };

struct storage {
    struct accesses accesses; /* first, so that accesses_free() frees all of it */
    bool has_aliases;
};

struct conflict {
    struct access_entry earlier;
    const struct effect *effect;
    enum severity severity;
};

struct state {
    struct linting *lint;
    struct table storages;
    const struct effect *effect;
    size_t same_queue;
    struct conflict
        latest[2][MOST_REPORTED]; /* errors and warnings, from the newest on; a call of 0 ends them */
};

static bool spans(const struct region *outer, const struct region *inner) {
    return region_is_linear(outer) && outer->offset <= inner->offset &&
           region_end(inner) <= region_end(outer);
}

/* Which bytes a launch touches is not known, unless the other command touches all that it could. OpenCL
 * forbids using an object and one made from it at once, whichever bytes they touch. */
static enum severity judge(const struct access_entry *a, const struct access_entry *b) {
    bool meet = a->memory != b->memory || (!a->is_launch && !b->is_launch) ||
                (a->is_launch != b->is_launch &&
                 (a->is_launch ? spans(&b->region, &a->region) : spans(&a->region, &b->region)));
    return meet && a->is_sure && b->is_sure ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static void keep(struct conflict latest[MOST_REPORTED], const struct conflict *conflict) {
    size_t at = 0, last = 0;
    while (at < MOST_REPORTED && latest[at].earlier.call > conflict->earlier.call &&
           latest[at].earlier.origin != conflict->earlier.origin)
        at++;
    if (at == MOST_REPORTED || latest[at].earlier.call >= conflict->earlier.call)
        return;
    for (last = at; last + 1 < MOST_REPORTED && latest[last].earlier.call &&
                    latest[last].earlier.origin != conflict->earlier.origin;)
        last++;
    memmove(&latest[at + 1], &latest[at], (last - at) * sizeof *latest);
    latest[at] = *conflict;
}

static bool on_unordered(void *context, const struct access_entry *earlier,
                         const struct access_entry *later) {
    struct state *s = context;
    const struct queue *queue =
        earlier->queue == later->queue ? objects_queue(&s->lint->walk.walk.objects, later->queue) : NULL;
    if (queue && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return false; /* two threads enqueued them at once, and the queue runs one at a time */
    if (earlier->memory == later->memory && !region_overlaps(&earlier->region, 0, &later->region, 0))
        return false;
    enum severity severity = judge(earlier, later);
    keep(s->latest[severity], &(struct conflict){*earlier, s->effect, severity});
    return queue && ++s->same_queue > MOST_PER_QUEUE;
}

static void explain(struct linting *lint, struct finding *finding, const struct turn *turn,
                    const struct conflict *conflict) {
    const struct access_entry *earlier = &conflict->earlier;
    const struct effect *effect = conflict->effect;
    bool is_sure = conflict->severity == SEVERITY_ERROR, writes = effect->access & ACCESS_WRITE;
    const struct kernel *kernel = turn->effects->kernel;
    buffer_printf(&finding->message, "Nothing makes %s, which %s %s, wait for %s, which %s ",
                  linting_call_name(lint, finding->call).text, writes ? "writes" : "reads",
                  linting_memory_name(lint, effect->memory->id).text,
                  linting_call_name(lint, earlier->call).text, earlier->writes ? "writes" : "reads");
    if (earlier->memory == effect->memory->id)
        buffer_puts(&finding->message, "it.");
    else
        buffer_printf(&finding->message,
                      "%s. They share their storage, and OpenCL forbids that even where the bytes are apart.",
                      linting_memory_name(lint, earlier->memory).text);
    if (is_sure)
        buffer_puts(&finding->message, " They may run in either order, or at once.");
    else if (earlier->uses_atomics && kernel && kernel->facts && (kernel->facts->uses & USES_ATOMICS))
        buffer_puts(&finding->message, " Both use atomics, so this may be meant.");
    else
        buffer_puts(&finding->message, " The trace cannot tell whether they touch the same bytes; `cltape "
                                       "replay --against` tries both orders.");
    buffer_printf(&finding->fix, "Make call %" PRIu64 " wait for the event of call %" PRIu64 "%s.",
                  finding->call, earlier->call,
                  earlier->queue == turn->command->queue ? ", or use an in-order queue"
                                                         : ", and flush that call's queue");
    if (!kernel && earlier->is_launch) {
        finding->kernel = lookup_kernel_name(lint->trace, earlier->call);
        finding->has_argument = earlier->argument < DATA_INDIRECT;
        finding->argument = earlier->argument;
    }
}

static void report(struct linting *lint, const struct turn *turn, const struct conflict *conflict) {
    const struct access_entry *earlier = &conflict->earlier;
    const struct region *region = &conflict->effect->region;
    struct occurrence occurrence =
        linting_occurrence(FINDING_UNORDERED_ACCESS, conflict->severity, turn, conflict->effect);
    uint64_t start = MAX(region->offset, earlier->region.offset),
             end = MIN(region_end(region), region_end(&earlier->region));
    if (start < end)
        occurrence.region =
            region_linear(occurrence.region.memory, start - conflict->effect->memory->offset, end - start);
    occurrence.other = (struct origin){earlier->call, earlier->site, earlier->origin};
    occurrence.spoils_outputs = true;
    struct finding *finding = linting_report(lint, &occurrence);
    if (finding)
        explain(lint, finding, turn, conflict);
}

static void add(struct state *s, const struct turn *turn, const struct effect *effect, struct origin origin) {
    const struct memory *memory = effect->memory;
    const struct kernel *kernel = turn->effects->kernel;
    struct storage *storage = linting_slot(&s->storages, effect->region.memory, sizeof *storage);
    bool writes = effect->access & ACCESS_WRITE;
    struct access_entry entry = {{.start = effect->region.offset, .end = region_end(&effect->region)},
                                 effect->region,
                                 origin.call,
                                 turn->command->queue,
                                 .writes = writes,
                                 .is_launch = kernel,
                                 .is_sure = linting_is_sure(effect, writes ? ACCESS_WRITE : ACCESS_READ),
                                 .uses_atomics =
                                     kernel && kernel->facts && (kernel->facts->uses & USES_ATOMICS),
                                 .argument = MIN(effect->index, DATA_INDIRECT),
                                 .memory = memory->id,
                                 .origin = origin.key,
                                 .site = origin.site};
    if (storage->has_aliases)
        entry.range = (struct range){.start = memory->offset, .end = memory->offset + memory->size};
    s->effect = effect;
    s->same_queue = 0;
    if (!accesses_add(
            &storage->accesses, entry,
            &(struct access_search){linting_order(s->lint), turn->command, on_unordered, s, MOST_MET}))
        remarks_add(&s->lint->findings->unchecked,
                    "unordered_access: too many commands were under way on one object to check every pair",
                    origin.call);
}

/* With one in-order queue, which is what most programs have, there is nothing to find. */
static void start(struct linting *lint, void *state) {
    ((struct state *)state)->lint = lookup_is_serial(lint->trace) ? NULL : lint;
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    if (!s->lint)
        return;
    const struct memory *created = memory_created_by(turn->call->function)
                                       ? objects_memory(&lint->walk.walk.objects, call_result(turn->call))
                                       : NULL;
    const struct memory *root =
        created && created->parent ? objects_memory(&lint->walk.walk.objects, created->root) : NULL;
    if (root && !memory_is_allocation(root))
        ((struct storage *)linting_slot(&s->storages, root->id, sizeof(struct storage)))->has_aliases = true;
    if (!turn->runs || !turn->command || !turn->effects->list.size)
        return;
    struct origin origin = linting_origin(turn);
    EACH_EFFECT (effect, turn->effects)
        if (effect->access && region_size(&effect->region))
            add(s, turn, effect, origin);
    for (size_t severity = 0; severity < COUNT_OF(s->latest); severity++) {
        for (struct conflict *conflict = s->latest[severity];
             conflict < s->latest[severity] + MOST_REPORTED && conflict->earlier.call; conflict++) {
            report(lint, turn, conflict);
            conflict->earlier.call = 0;
        }
    }
}

static void forget(struct linting *lint, void *state, uint64_t storage) {
    (void)lint;
    accesses_free(table_remove(&((struct state *)state)->storages, storage));
}

static void end(struct linting *lint, void *state) {
    (void)lint;
    table_free(&((struct state *)state)->storages, accesses_free);
}

const struct lint_rule unordered_access_rule = {sizeof(struct state), true, start, take_turn, forget, end};
