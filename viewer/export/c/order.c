/* One thread makes the calls of all, in the order in which the driver got them. Only a user event can make a
 * command wait for a later call, so a wait is put off only while one is unset. */
#include "viewer/export/c/calls.h"

struct wait {
    uint64_t call, until; /* `until`: the last call that was entered before it returned */
};

bool order_defers(const struct script *script) {
    const struct walk *walk = &script->writers.walk;
    return script->unset_user_events && (walk->overlap || !walk->call.returned);
}

void order_track(struct script *script, bool defer) {
    const struct walk *walk = &script->writers.walk;
    struct wait wait = {walk->call.id, walk->call.returned ? walk->call.id + walk->overlap : UINT64_MAX};
    script->body.failed |= !table_put(&script->tracked, wait.call, script);
    if (defer)
        buffer_append(&script->waits, &wait, sizeof wait);
}

void order_wait_for(struct script *script, uint64_t call) {
    if (table_remove(&script->tracked, call))
        script_line(script, "wait_for(%" PRIu64 ");", call);
}

static void finish_queues(struct script *script) {
    const struct queue *queue;
    for (size_t cursor = 0; (queue = table_next(&script_objects(script)->queues, &cursor));) {
        const struct variable *variable = script_find(script, OBJECT_QUEUE, queue->id);
        if (variable && variable->references && !(queue->properties & CL_QUEUE_ON_DEVICE))
            script_line(script, "CHECK(clFinish(%s));", variable->name);
    }
    if (script->tracked.count)
        script_line(script, "wait_for(0);");
}

void order_before(struct script *script, uint64_t call) {
    struct wait *waits = BUFFER_ITEMS(&script->waits, struct wait);
    size_t left = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&script->waits, struct wait); i++)
        if (waits[i].until < call)
            order_wait_for(script, waits[i].call);
        else
            waits[left++] = waits[i];
    script->waits.size = left * sizeof *waits;
    if (call == UINT64_MAX && !script->unset_user_events)
        finish_queues(script);
}

void order_finish(struct script *script, struct statement *statement) {
    if (order_defers(script)) {
        calls_become(statement, API_clEnqueueMarkerWithWaitList);
        statement->tracked = true;
        order_track(script, true);
    }
    calls_regular(script, statement);
}

static void track_event(struct script *script, uint64_t id, bool defer) {
    script_line(script, "track_event(%" PRIu64 ", %s);", script->writers.walk.call.id,
                script_name(script, OBJECT_EVENT, id));
    order_track(script, defer);
}

void order_events(struct script *script, struct statement *statement) {
    const struct value *events = call_input(&statement->call, ROLE_WAIT_LIST);
    if (!order_defers(script) && statement->call.status == CL_SUCCESS) {
        calls_regular(script, statement);
        return;
    }
    for (size_t i = 0; i < value_items(events); i++)
        track_event(script, events->list[i], true);
}

void order_query(struct script *script, struct statement *statement) {
    uint64_t id = call_shows_ended(&statement->call);
    struct variable *event = script_find(script, OBJECT_EVENT, id);
    if (!event || !event->references || event->ended)
        return;
    event->ended = true;
    if (order_defers(script))
        track_event(script, id, true);
    else
        script_line(script, "wait_for_event(%s);", event->name);
}

void order_user_event(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    bool creates = call->function->operation == OP_CREATE;
    calls_regular(script, statement);
    struct variable *event =
        script_find(script, OBJECT_EVENT, creates ? call_result(call) : value_as_number(&call->inputs[0]));
    if (event && event->unset != creates)
        script->unset_user_events += (event->unset = creates) ? 1 : -1;
}

void order_callback(struct script *script, struct statement *statement) {
    if ((cl_int)call_number(&statement->call, ROLE_VALUE) == CL_COMPLETE)
        track_event(script, value_as_number(&statement->call.inputs[0]), false);
}

/* A callback ran, or the recorder saw a command end. */
void order_told(struct script *script, struct statement *statement) {
    if ((cl_int)call_number(&statement->call, ROLE_VALUE) <= CL_COMPLETE)
        order_wait_for(script, call_number(&statement->call, ROLE_INDEX));
    checks_shared(script);
}
