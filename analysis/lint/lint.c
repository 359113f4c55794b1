#include "analysis/lint/lint.h"

#include "analysis/lint/rules.h"
#include "core/recording/options.h"
#include "schema/lookup.h"

static const struct lint_rule *const RULES[] = {&unordered_access_rule,   &host_memory_in_use_rule,
                                                &read_not_awaited_rule,   &host_pointer_unsynced_rule,
                                                &stale_input_rule,        &unread_result_rule,
                                                &used_while_mapped_rule,  &never_written_rule,
                                                &access_flag_rule,        &argument_mismatch_rule,
                                                &released_too_early_rule, &missing_flush_rule,
                                                &failed_call_rule,        &leak_rule};

/* The first rules rest on what the host has waited for. They are run again without polls. */
enum { RULES_OF_ORDER = 3 };

struct pass {
    struct linting lint;
    size_t count;
    void *states[COUNT_OF(RULES)];
};

/* The walk frees one of these when a storage is gone. */
struct marker {
    struct pass *pass;
    uint64_t storage;
};

static void forget(void *item) {
    struct marker *marker = item;
    for (size_t i = 0; i < marker->pass->count; i++)
        if (RULES[i]->forget)
            RULES[i]->forget(&marker->pass->lint, marker->pass->states[i], marker->storage);
    free(marker);
}

static void take_turn(struct pass *pass, const struct turn *turn) {
    struct linting *lint = &pass->lint;
    const struct call *call = turn->call;
    bool runs = turn->runs && turn->command && !turn->command->cancelled;
    if (memory_created_by(call->function) && call_result(call))
        *(struct marker *)linting_slot(&lint->walk.storages, call_result(call), sizeof(struct marker)) =
            (struct marker){pass, call_result(call)};
    lint->has_polls |= call->function->operation == OP_QUERY && call_shows_ended(call);
    lint->has_threads |= call->thread > 1;
    for (size_t i = 0; i < pass->count; i++)
        if (RULES[i]->turn && (RULES[i]->takes_all_calls ? turn->is_entered || runs : runs))
            RULES[i]->turn(lint, pass->states[i], turn);
    if (turn->is_entered)
        references_follow(&lint->references, call);
}

/* Returns whether the program polls. */
static bool run_pass(struct findings *findings, struct trace *trace, const struct lint_request *request,
                     bool ignores_polls) {
    struct pass pass = {{trace, findings, request, .checkpoint = trace_checkpoint(trace),
                         .first_gap = lookup_gap_after(trace, 0)},
                        .count = ignores_polls ? RULES_OF_ORDER : COUNT_OF(RULES)};
    struct linting *lint = &pass.lint;
    char *ended = trace_text(trace, "ended"), *derived = trace_text(trace, "derived");
    byte_walk_start(&lint->walk, trace, 1);
    lint->walk.free_storage = forget;
    lint->walk.schedule.order.ignores_polls = ignores_polls;
    for (size_t i = 0; i < pass.count; i++) {
        pass.states[i] = message_allocate(RULES[i]->state_size + 1);
        if (RULES[i]->start)
            RULES[i]->start(lint, pass.states[i]);
    }
    while (byte_walk_next(&lint->walk) &&
           (!request->last_call || lint->walk.walk.call.id <= request->last_call))
        take_turn(&pass, lint->walk.turn);
    lint->is_whole = !lint->walk.turn && ended && !strcmp(ended, "exit") && !lint_has_gap(trace) &&
                     !(derived && !strncmp(derived, "extract", strlen("extract")));
    for (size_t i = 0; i < pass.count; i++) {
        if (RULES[i]->end)
            RULES[i]->end(lint, pass.states[i]);
        free(pass.states[i]);
    }
    lint->walk.free_storage = free;
    byte_walk_end(&lint->walk);
    references_free(&lint->references);
    table_free(&lint->last_calls, NULL);
    free(ended);
    free(derived);
    return lint->has_polls;
}

bool lint_has_gap(struct trace *trace) {
    return database_integer(&trace->database, DATABASE_QUERY(&trace->database, "SELECT 1 FROM gaps"), 0);
}

static void list_unchecked(struct remarks *unchecked, struct trace *trace) {
    struct database *database = &trace->database;
    sqlite3_stmt *row =
        DATABASE_QUERY(database, "SELECT call_id, 'not recorded: ' || ifnull(reason, 'a gap') FROM gaps");
    while (database_step(database, row))
        remarks_add(unchecked, (const char *)sqlite3_column_text(row, 1), sqlite3_column_int64(row, 0));
    if (trace_checkpoint(trace))
        remarks_add(unchecked, "all before the checkpoint at which the trace starts",
                    trace_checkpoint(trace));
    if (trace->format < 2)
        remarks_add(unchecked, "changes to host memory: a trace of format 1 does not show them", 0);
    else if (trace_options(trace) & OPTION_NO_DATA)
        remarks_add(unchecked, "changes to host memory: the trace was recorded with no_data", 0);
    else if (!(trace_options(trace) & OPTION_WATCH_HOST_MEMORY))
        remarks_add(unchecked, "stale_input: record with --watch-host-memory", 0);
}

void lint_trace(struct findings *findings, struct trace *trace, const struct lint_request *request) {
    list_unchecked(&findings->unchecked, trace);
    if (run_pass(findings, trace, request, false))
        run_pass(findings, trace, request, true);
    EACH_FINDING (item, findings) {
        if ((*item)->rests_on_poll)
            buffer_puts(&(*item)->message, " The program does poll for the end, but OpenCL does not count a "
                                           "poll as a synchronisation point.");
    }
    findings_finish(findings, trace);
}
