#include "analysis/lint/rules.h"

/* A program that asks this often is waiting, and not just looking. */
enum { POLLS_OF_A_LOOP = 3 };

/* The last command of a queue that waits for an event of another. */
struct dependence {
    struct origin origin;
    uint64_t queue, command;
};

struct queue_state {
    uint64_t flushed_at, polls;
    struct table dependences; /* by the other queue */
};

struct state {
    struct table queues;
};

static struct queue_state *queue_of(struct state *s, uint64_t id) {
    return linting_slot(&s->queues, id, sizeof(struct queue_state));
}

static bool is_flushed(struct linting *lint, struct state *s, const struct command *command) {
    return !command || !command->queue || queue_of(s, command->queue)->flushed_at >= command->call ||
           (!command->held_by && order_precedes(linting_order(lint), command->moment, NULL) == ORDER_YES);
}

/* Another thread may yet flush the queue. */
static void report(struct linting *lint, struct origin at, uint64_t command, uint64_t queue, uint64_t wait) {
    struct occurrence occurrence = {FINDING_MISSING_FLUSH,
                                    lint->has_threads ? SEVERITY_WARNING : SEVERITY_ERROR, at,
                                    .other = linting_find_origin(lint, command)};
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    buffer_printf(&finding->message, "Queue %" PRIu64 " has not been flushed since %s, yet %s %s its event",
                  queue, linting_call_name(lint, command).text, linting_call_name(lint, at.call).text,
                  wait ? "waits on another queue for" : "polls");
    if (wait)
        buffer_printf(&finding->message, ", and call %" PRIu64 " blocks on that", wait);
    buffer_puts(&finding->message, ". A driver need not start the command, so the program may hang.");
    buffer_printf(&finding->fix, "Call clFlush on queue %" PRIu64 " after call %" PRIu64 ".", queue, command);
}

/* The host blocks on the commands of a queue up to `last`, and so on those that they wait for. */
static void block_on(struct linting *lint, struct state *s, uint64_t queue, uint64_t last, uint64_t wait) {
    struct table *dependences = &queue_of(s, queue)->dependences;
    struct buffer met = {0};
    const struct dependence *each;
    for (size_t cursor = 0; (each = table_next(dependences, &cursor));)
        buffer_append(&met, each, each->origin.call <= last ? sizeof *each : 0);
    BUFFER_EACH (const struct dependence, dependence, &met)
        free(table_remove(dependences, dependence->queue));
    BUFFER_EACH (const struct dependence, dependence, &met) {
        if (queue_of(s, dependence->queue)->flushed_at < dependence->command)
            report(lint, dependence->origin, dependence->command, dependence->queue, wait);
        block_on(lint, s, dependence->queue, dependence->command, wait);
    }
    buffer_free(&met);
}

static void flush(struct state *s, uint64_t queue, uint64_t call) {
    queue_of(s, queue)->flushed_at = call;
    queue_of(s, queue)->polls = 0;
}

static void take_waits(struct linting *lint, struct state *s, const struct turn *turn) {
    const struct value *events = call_input(turn->call, ROLE_WAIT_LIST);
    for (size_t i = 0; i < value_items(events); i++) {
        const struct command *awaited = order_event(linting_order(lint), events->list[i]);
        if (!turn->command && awaited && awaited->queue) {
            flush(s, awaited->queue, turn->call->id);
        } else if (turn->command && awaited && awaited->queue && awaited->queue != turn->command->queue) {
            struct dependence *dependence = linting_slot(&queue_of(s, turn->command->queue)->dependences,
                                                         awaited->queue, sizeof *dependence);
            if (awaited->call > dependence->command)
                *dependence = (struct dependence){linting_origin(turn), awaited->queue, awaited->call};
        }
    }
    for (size_t i = 0; !turn->command && i < value_items(events); i++) {
        const struct command *awaited = order_event(linting_order(lint), events->list[i]);
        if (awaited && awaited->queue)
            block_on(lint, s, awaited->queue, awaited->call, turn->call->id);
    }
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    const struct call *call = turn->call;
    enum api_id id = call->function->id;
    if (!turn->is_entered || call->function->operation == OP_SET_ARGUMENT || !call_accepted(call))
        return;
    take_waits(lint, s, turn);
    bool blocks = id == API_clFinish || call_number(call, ROLE_BLOCKING);
    if (blocks || id == API_clFlush || id == API_clReleaseCommandQueue)
        flush(s, call_number(call, ROLE_QUEUE), call->id);
    if (blocks)
        block_on(lint, s, call_number(call, ROLE_QUEUE), call->id, call->id);
    if (id != API_clGetEventInfo || call_number(call, ROLE_NAME) != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return;
    const struct command *polled = order_event(linting_order(lint), call_number(call, ROLE_SUBJECT));
    if (!is_flushed(lint, s, polled) &&
        (++queue_of(s, polled->queue)->polls == POLLS_OF_A_LOOP || call_shows_ended(call))) {
        report(lint, linting_origin(turn), polled->call, polled->queue, 0);
        flush(s, polled->queue, polled->call);
    }
}

static void free_queue(void *queue) {
    table_free(&((struct queue_state *)queue)->dependences, free);
    free(queue);
}

static void end(struct linting *lint, void *state) {
    (void)lint;
    table_free(&((struct state *)state)->queues, free_queue);
}

const struct lint_rule missing_flush_rule = {sizeof(struct state), true, .turn = take_turn, .end = end};
