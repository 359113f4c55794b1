#include "replay/waits.h"

#include "replay/fine_grained.h"
#include "replay/flights.h"
#include "replay/issue.h"
#include "replay/pointers.h"

#include <inttypes.h>

struct wait {
    cl_event event;
    uint64_t call, until; /* `until`: the last call that was entered before it returned */
};

bool waits_are_deferred(const struct player *player) {
    return !player->walk.call.returned || player->walk.overlap;
}

void waits_defer(struct player *player, cl_event event) {
    const struct call *call = &player->walk.call;
    struct wait wait = {event, call->id, call->returned ? call->id + player->walk.overlap : UINT64_MAX};
    clRetainEvent(event);
    buffer_append(&player->waits, &wait, sizeof wait);
}

bool waits_can_end(struct player *player) {
    const struct live *queue;
    for (size_t cursor = 0;
         player->unset_user_events && (queue = table_next(&player->live[OBJECT_QUEUE], &cursor));)
        if (queue->as_queue.in_order_instead && queue->as_queue.gated)
            player_refuse(player,
                          "cannot replay call %" PRIu64
                          ": %s lacks out-of-order queues, and the program waits while a "
                          "user event holds other commands back",
                          player->walk.call.id, player->report->device);
    return player->report->ending == PASS_RUNNING;
}

void waits_now(struct player *player, cl_event event) {
    if (waits_can_end(player))
        player_check_wait(player, clWaitForEvents(1, &event));
    player->report->steps++;
}

void waits_before(struct player *player, uint64_t call) {
    struct wait *all = BUFFER_ITEMS(&player->waits, struct wait);
    size_t count = BUFFER_COUNT(&player->waits, struct wait), kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i].until >= call && call != UINT64_MAX) {
            all[kept++] = all[i];
            continue;
        }
        player->report->call = all[i].call;
        player->report->overdue = all[i].until == UINT64_MAX;
        waits_now(player, all[i].event);
        clReleaseEvent(all[i].event);
    }
    player->waits.size = kept * sizeof *all;
    if (kept < count)
        flights_poll(player);
}

void waits_at_end(struct player *player) {
    const struct live *queue;
    if (!player->unset_user_events) {
        waits_before(player, UINT64_MAX);
        player->report->overdue = !player->stopped; /* the program did not wait for what is left */
        for (size_t cursor = 0; (queue = table_next(&player->live[OBJECT_QUEUE], &cursor));)
            if (queue->references > 0)
                player_check_wait(player, clFinish(queue->handle));
    }
    if (player->report->ending == PASS_RUNNING)
        flights_land(player, 0);
}

static void wait_in_place(struct player *player, struct issue *issue) {
    if (!waits_can_end(player))
        return;
    issue_invoke(player, issue);
    issue_check(player, issue);
    flights_poll(player);
}

void waits_finish(struct player *player, struct issue *issue) {
    cl_event marker;
    if (!waits_are_deferred(player) || !issue->queue) {
        wait_in_place(player, issue);
        if (player->live[OBJECT_QUEUE].count == 1 && !player->stopped)
            player->report->suspects = 0;
    } else if (clEnqueueMarkerWithWaitList(issue->queue->handle, 0, NULL, &marker) == CL_SUCCESS) {
        clFlush(issue->queue->handle);
        waits_defer(player, marker);
        clReleaseEvent(marker);
    }
}

void waits_for_events(struct player *player, struct issue *issue) {
    if (!waits_are_deferred(player)) {
        wait_in_place(player, issue);
        return;
    }
    for (size_t i = 0; i < value_items(call_input(issue->call, ROLE_WAIT_LIST)); i++)
        waits_defer(player, ((cl_event *)*issue_word(issue, ROLE_WAIT_LIST))[i]);
}

/* Queries are not made again, but one that showed a command to have ended is a wait. */
void waits_query(struct player *player, struct issue *issue) {
    const struct live *event = player_find(player, OBJECT_EVENT, call_shows_ended(issue->call));
    if (event)
        waits_defer(player, event->handle);
}

void waits_user_event(struct player *player, struct issue *issue) {
    const struct call *call = issue->call;
    issue_invoke(player, issue);
    bool creates = call->function->operation == OP_CREATE;
    struct live *event =
        player_find(player, OBJECT_EVENT, creates ? call_result(call) : value_as_number(&call->inputs[0]));
    if (!issue_check(player, issue) || !event || event->as_event.unset == creates)
        return;
    event->as_event.unset = creates;
    player->failed_user_event |= !creates && call_number(call, ROLE_VALUE);
    player->unset_user_events += creates ? 1 : -1;
    struct live *queue;
    for (size_t cursor = 0;
         !player->unset_user_events && (queue = table_next(&player->live[OBJECT_QUEUE], &cursor));)
        queue->as_queue.gated = false;
}

/* The driver gets no callback: it would do nothing, and NVIDIA's can deadlock while one is due. */
void waits_callback(struct player *player, struct issue *issue) {
    if (issue->call->returned)
        flights_add(player, &(struct flight){
                                .command = {.event = (cl_event)issue->words[0], .call = issue->call->id}});
}

/* A callback ran, or the layer saw a command end. A command with no flight left has ended here too. */
void waits_told(struct player *player, struct issue *issue) {
    const struct call *call = issue->call;
    if ((cl_int)call_number(call, ROLE_VALUE) <= CL_COMPLETE && call_number(call, ROLE_INDEX))
        flights_land(player, call_number(call, ROLE_INDEX));
    fine_grained_take_results(player);
}
