#include "analysis/source/reach.h"

#include "core/base/message.h"
#include "core/model/rounding.h"

#include <stdlib.h>

/* Each call gets its own copy of the function, so that two callers' pointers do not mix. Past these limits
 * all further calls share one, which can only find more. */
enum { MOST_STEPS = 1 << 16, MOST_DEPTH = 48 };

/* A set of enum source. */
__extension__ typedef unsigned __int128 sources;
#define ONLY(source) ((sources)1 << (source))
#define TARGETS (ONLY(SOURCE_STORED) - 1)

struct node {
    sources targets, data;
    bool is_doubtful; /* a guard that the arguments alone may keep shut */
};

struct graph {
    struct functions *functions;
    struct buffer steps;
    struct table shared; /* by key: the first node of the copy that calls share */
    uint32_t nodes;
    unsigned uses;
    bool forges;
};

static uint32_t placed(uint32_t node, uint32_t base) {
    return node ? node + base : NODE_NONE;
}

static void add(struct graph *g, struct step step) {
    buffer_append(&g->steps, &step, sizeof step);
}

static uint32_t reserve(struct graph *g, const struct function *function) {
    g->nodes += function->nodes;
    return g->nodes - function->nodes;
}

static void expand(struct graph *g, const struct function *function, uint32_t base, int depth);

/* Its arguments are the steps before it. */
static void expand_call(struct graph *g, const struct step *call, const struct step *first, uint32_t base,
                        int depth) {
    const struct function *callee = functions_lower(g->functions, call->callee);
    bool shares = depth >= MOST_DEPTH || BUFFER_COUNT(&g->steps, struct step) > MOST_STEPS;
    uint32_t known = shares ? (uintptr_t)table_get(&g->shared, call->callee) : 0,
             own = known ? known : reserve(g, callee);
    if (shares && !table_put(&g->shared, call->callee, (void *)(uintptr_t)own))
        message_out_of_memory();
    for (const struct step *argument = call; argument-- > first && argument->kind == STEP_ARGUMENT;)
        if (argument->detail < callee->parameters)
            add(g, (struct step){STEP_COPY, own + NODE_PARAMETERS + argument->detail,
                                 .from = placed(argument->from, base)});
    add(g, (struct step){STEP_GUARD, own + NODE_ENTRY, .detail = true, .guard = call->guard + base});
    if (!known)
        expand(g, callee, own, depth + 1);
    add(g, (struct step){STEP_COPY, call->to + base, .from = own + NODE_RESULT});
}

static void expand(struct graph *g, const struct function *function, uint32_t base, int depth) {
    g->uses |= function->uses;
    g->forges |= function->forges;
    BUFFER_EACH (const struct step, step, &function->steps) {
        if (step->kind == STEP_CALL)
            expand_call(g, step, BUFFER_ITEMS(&function->steps, struct step), base, depth);
        else if (step->kind != STEP_ARGUMENT)
            add(g, (struct step){step->kind, placed(step->to, base), placed(step->from, base), step->detail,
                                 .guard = step->guard + base});
    }
}

/* Returns whether any node has changed. */
static bool spread(const struct graph *g, struct node *nodes) {
    bool changed = false;
    BUFFER_EACH (const struct step, step, &g->steps) {
        const struct node *from = &nodes[step->from];
        sources targets = step->kind == STEP_COPY    ? from->targets
                          : step->kind == STEP_POINT ? ONLY(step->detail)
                                                     : 0;
        sources data = step->kind <= STEP_DERIVE  ? from->data
                       : step->kind == STEP_TAINT ? ONLY(step->detail)
                       : step->kind == STEP_LOAD  ? from->targets | ONLY(SOURCE_WORK_ITEM)
                                                  : 0;
        struct node *to = &nodes[step->to];
        if (step->to && ((targets & ~to->targets) || (data & ~to->data))) {
            to->targets |= targets;
            to->data |= data;
            changed = true;
        }
    }
    return changed;
}

/* What the steps do to each source that is memory. */
struct outcome {
    struct reached each[SOURCE_STORED];
    sources fed[SOURCE_STORED];
    sources stored; /* what SOURCE_STORED may be */
};

static sources resolve(const struct outcome *outcome, sources set) {
    return set & ONLY(SOURCE_STORED) ? (set & ~ONLY(SOURCE_STORED)) | outcome->stored : set;
}

static void note_use(struct outcome *outcome, const struct step *step, const struct node *nodes) {
    sources direct = nodes[step->kind == STEP_STORE ? step->to : step->from].targets;
    enum access access = step->kind == STEP_STORE ? ACCESS_WRITE : step->kind == STEP_LOAD ? ACCESS_READ : 0;
    sources targets = resolve(outcome, direct) & TARGETS;
    for (int i = 0; i < SOURCE_STORED && targets >> i; i++) {
        struct reached *reached = &outcome->each[i];
        if (!(targets & ONLY(i)))
            continue;
        reached->possible |= access;
        reached->seen |=
            direct == ONLY(i) && i != SOURCE_LAST_PARAMETER && !nodes[step->guard].is_doubtful ? access : 0;
        reached->is_recast |= step->kind == STEP_RECAST;
        reached->loaded_types |= (access == ACCESS_READ) << step->detail;
        reached->stored_types |= (access == ACCESS_WRITE) << step->detail;
        outcome->fed[i] |= access == ACCESS_WRITE ? resolve(outcome, nodes[step->from].data) : 0;
    }
}

static void conclude(const struct graph *g, struct node *nodes, struct outcome *outcome) {
    outcome->stored = g->forges ? TARGETS : ONLY(SOURCE_SCRATCH);
    BUFFER_EACH (const struct step, step, &g->steps) {
        if (step->kind == STEP_ESCAPE)
            outcome->stored |= nodes[step->from].targets & TARGETS;
        else if (step->kind == STEP_UNPACK && (nodes[step->from].targets & ~ONLY(SOURCE_SCRATCH)))
            outcome->stored = TARGETS; /* the host may have put any pointer there */
        else if (step->kind == STEP_GUARD)
            nodes[step->to].is_doubtful |=
                nodes[step->guard].is_doubtful ||
                (!step->detail && !(nodes[step->from].data & ONLY(SOURCE_WORK_ITEM)));
    }
    BUFFER_EACH (const struct step, step, &g->steps)
        if (step->kind == STEP_LOAD || step->kind == STEP_STORE || step->kind == STEP_RECAST)
            note_use(outcome, step, nodes);
    for (int through = 0; through < SOURCE_STORED; through++)
        for (int i = 0; i < SOURCE_STORED; i++)
            outcome->fed[i] |= outcome->fed[i] & ONLY(through) ? outcome->fed[through] : 0;
}

/* Pointers to scratch memory mean nothing outside the launch. */
static bool uses_addresses(const struct graph *g, const struct node *nodes) {
    BUFFER_EACH (const struct step, step, &g->steps)
        if ((step->kind == STEP_ESCAPE || step->kind == STEP_UNPACK) &&
            (nodes[step->from].targets & ~ONLY(SOURCE_SCRATCH)))
            return true;
    return g->forges;
}

unsigned reach_find(struct functions *functions, const struct function *kernel, struct reached *parameters,
                    bool has_pointers) {
    struct graph g = {functions, .forges = has_pointers};
    expand(&g, kernel, reserve(&g, kernel), 0);
    if (g.steps.failed)
        message_out_of_memory();
    struct node *nodes = message_allocate(g.nodes * sizeof *nodes);
    int *source_of = message_allocate((kernel->parameters + 1) * sizeof *source_of), next = 0;
    for (uint32_t i = 0; i < kernel->parameters; i++) {
        source_of[i] = !parameters[i].leads_to_memory ? SOURCE_SCRATCH
                       : next < SOURCE_LAST_PARAMETER ? next++
                                                      : next;
        nodes[NODE_PARAMETERS + i].targets =
            parameters[i].leads_to_memory || parameters[i].leads_to_scratch ? ONLY(source_of[i]) : 0;
    }
    while (spread(&g, nodes))
        continue;
    struct outcome outcome = {0};
    conclude(&g, nodes, &outcome);
    for (uint32_t i = 0; i < kernel->parameters; i++) {
        if (source_of[i] == SOURCE_SCRATCH)
            continue;
        sources fed = outcome.fed[source_of[i]];
        parameters[i] = outcome.each[source_of[i]];
        parameters[i].roughness = (fed & ONLY(SOURCE_ROUGH) ? ROUGH : 0) |
                                  (fed & ONLY(SOURCE_ROUGH_NEAR_ZERO) ? ROUGH_NEAR_ZERO : 0);
        for (uint32_t from = 0; from < kernel->parameters; from++)
            parameters[i].fed_by |=
                source_of[from] != SOURCE_SCRATCH && (fed & ONLY(source_of[from])) ? parameter_bit(from) : 0;
    }
    g.uses |= uses_addresses(&g, nodes) ? USES_ADDRESSES : 0;
    free(source_of);
    free(nodes);
    buffer_free(&g.steps);
    table_free(&g.shared, NULL);
    return g.uses;
}
