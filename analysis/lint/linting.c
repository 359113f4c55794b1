#include "analysis/lint/linting.h"

#include "schema/lookup.h"

#include <stdio.h>

enum { MOST_INVOLVED = 1 << 18 };

struct origin linting_origin(const struct turn *turn) {
    const struct call *call = turn->call;
    const struct kernel *kernel = turn->effects->kernel;
    uint64_t key = call->site * 0x9E3779B97F4A7C15U + call->function->id;
    return (struct origin){call->id, call->site,
                           key + (kernel ? hash_bytes(kernel->name, strlen(kernel->name)).low : 0)};
}

struct origin linting_find_origin(struct linting *lint, uint64_t call) {
    struct database *database = &lint->trace->database;
    uint64_t site = database_integer(
        database, DATABASE_SQL(database, "SELECT site FROM calls WHERE id = ?", value_number(call)), 0);
    return (struct origin){call, site, site};
}

struct occurrence linting_occurrence(enum finding_rule rule, enum severity severity, const struct turn *turn,
                                     const struct effect *effect) {
    struct occurrence occurrence = {rule, severity, linting_origin(turn), .kernel = turn->effects->kernel};
    if (effect) {
        occurrence.has_argument = effect->argument;
        occurrence.argument = effect->argument ? effect->index : 0;
        occurrence.region = effect->memory ? effect_in_object(effect) : (struct region){0};
    }
    return occurrence;
}

static uint64_t key_of(const struct occurrence *o, enum severity severity) {
    uint64_t words[] = {o->rule, severity, o->at.key, o->other.key, o->kind};
    return hash_bytes(words, sizeof words).low;
}

static void involve(struct linting *lint, uint64_t call, struct finding *finding) {
    struct table *involved = lint->request->involved;
    const struct finding *known = involved ? table_get(involved, call) : NULL;
    if (involved && involved->count < MOST_INVOLVED && (!known || known->severity > finding->severity))
        table_put(involved, call, finding);
}

struct finding *linting_report(struct linting *lint, const struct occurrence *o) {
    if (o->at.call < lint->checkpoint)
        return NULL;
    bool rests_on_poll = linting_order(lint)->ignores_polls;
    bool is_doubtful = o->severity == SEVERITY_ERROR && lint->walk.walk.call.id > lint->first_gap;
    enum severity severity = is_doubtful ? SEVERITY_WARNING : o->severity;
    uint64_t key = key_of(o, severity);
    struct finding *finding = findings_get(lint->findings, key), *added = NULL;
    if (!finding) {
        finding = added = findings_add(lint->findings, key,
                                       &(struct finding){o->rule,
                                                         rests_on_poll ? SEVERITY_WARNING : severity,
                                                         o->at.call,
                                                         o->other.call,
                                                         {.site = o->at.site},
                                                         {.site = o->other.site},
                                                         .has_argument = o->has_argument,
                                                         .argument = o->argument,
                                                         .memory = o->region.memory,
                                                         .offset = o->region.offset,
                                                         .bytes = region_span(&o->region),
                                                         .rests_on_poll = rests_on_poll});
    }
    if (!finding || finding->rests_on_poll != rests_on_poll)
        return NULL;
    finding->count += !added && (uintptr_t)table_get(&lint->last_calls, key | 1) != o->at.call;
    table_put(&lint->last_calls, key | 1, (void *)(uintptr_t)o->at.call);
    if (added && o->kernel)
        added->kernel = message_copy(o->kernel->name);
    bool is_on_host = o->rule == FINDING_HOST_MEMORY_IN_USE || o->rule == FINDING_HOST_POINTER_UNSYNCED;
    if (o->spoils_outputs && !rests_on_poll && !(is_on_host && lint->request->is_replayed)) {
        involve(lint, o->at.call, finding);
        if (o->rule == FINDING_UNORDERED_ACCESS)
            involve(lint, o->other.call, finding);
    }
    return added;
}

struct name linting_call_name(struct linting *lint, uint64_t call) {
    struct database *database = &lint->trace->database;
    struct name name;
    char *kernel = lookup_kernel_name(lint->trace, call);
    char *function = database_text(
        database, DATABASE_SQL(database, "SELECT function FROM calls WHERE id = ?", value_number(call)));
    if (kernel)
        snprintf(name.text, sizeof name.text, "launch %" PRIu64 " of %s", call, kernel);
    else
        snprintf(name.text, sizeof name.text, "call %" PRIu64 " (%s)", call,
                 function ? function : "a callback");
    free(kernel);
    free(function);
    return name;
}

struct name linting_memory_name(struct linting *lint, uint64_t memory) {
    struct database *database = &lint->trace->database;
    struct name name;
    char *kind = database_text(
        database, DATABASE_SQL(database, "SELECT kind FROM memory WHERE id = ?", value_number(memory)));
    snprintf(name.text, sizeof name.text, "%s %" PRIu64, kind ? kind : "object", memory);
    free(kind);
    return name;
}

struct name linting_argument_name(const struct kernel *kernel, uint64_t index) {
    const char *parameter = kernel && index < kernel->count ? kernel->arguments[index].name : NULL;
    struct name name;
    if (index >= DATA_INDIRECT)
        snprintf(name.text, sizeof name.text, "a stored pointer");
    else
        snprintf(name.text, sizeof name.text,
                 parameter && *parameter ? "argument %" PRIu64 " (%s)" : "argument %" PRIu64, index,
                 parameter);
    return name;
}

bool linting_is_sure(const struct effect *effect, enum access access) {
    if (effect->argument)
        return effect->argument->facts && (effect->argument->facts->seen & effect->access & access);
    return effect->index < DATA_INDIRECT && (effect->access & access);
}

void *linting_slot(struct table *table, uint64_t key, size_t size) {
    key = key ? key : UINT64_MAX; /* which only a damaged trace has */
    void *slot = table_get(table, key);
    if (!slot && !(slot = table_add(table, key, size)))
        message_out_of_memory();
    return slot;
}
