#include "replay/run/player.h"

#include "core/api/print.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct live *player_find(const struct player *player, enum api_object type, uint64_t id) {
    return table_get(&player->live[type], id);
}

struct live *player_add(struct player *player, enum api_object type, uint64_t id, void *handle) {
    struct live *live = player_alloc(player, sizeof *live);
    live->handle = handle;
    live->references = 1;
    table_put(&player->live[type], id, live);
    return live;
}

cl_command_queue player_own_queue(struct live *context) {
    if (!context->as_context.own)
        context->as_context.own = clCreateCommandQueue(context->handle, context->device->handle, 0, NULL);
    return context->as_context.own;
}

static void add(struct player *player, struct pass_note note, const char *format, va_list arguments) {
    enum { MOST_OF_A_KIND = 80 };
    struct pass_report *report = player->report;
    size_t of_this_kind = 0;
    vsnprintf(note.text, sizeof note.text, format, arguments);
    for (size_t i = 0; i < report->note_count; i++) {
        if (!strcmp(report->notes[i].text, note.text))
            return;
        of_this_kind += report->notes[i].kind == note.kind;
    }
    if (of_this_kind < MOST_OF_A_KIND)
        report->notes[report->note_count++] = note;
}

void player_adapted(struct player *player, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(player, (struct pass_note){.kind = PASS_NOTE_ADAPTATION}, format, arguments);
    va_end(arguments);
}

void player_incomplete(struct player *player, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(player, (struct pass_note){.kind = PASS_NOTE_REASON}, format, arguments);
    va_end(arguments);
}

void player_failed(struct player *player, enum cause cause, uint64_t call, cl_int status, const char *format,
                   ...) {
    uint64_t launch = player->report->launch == call ? call : 0;
    va_list arguments;
    va_start(arguments, format);
    add(player, (struct pass_note){PASS_NOTE_FAILURE, cause, call, launch, status, ""}, format, arguments);
    va_end(arguments);
}

void player_stop(struct player *player, uint64_t last_call) {
    last_call += !last_call;
    if (!player->stopped || last_call < player->report->last_call)
        player->report->last_call = last_call;
    player->stopped = true;
}

void player_refuse(struct player *player, const char *format, ...) {
    player->stopped = true;
    if (player->report->ending != PASS_RUNNING)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(player->report->message, sizeof player->report->message, format, arguments);
    va_end(arguments);
    player->report->ending = PASS_REFUSED;
}

void player_give_up(struct player *player, const char *why) {
    const struct call *call = &player->plan.walk.call;
    player_incomplete(player, "call %" PRIu64 " (%s) %s", call->id, call->function->name, why);
    player_stop(player, call->id - 1);
}

bool player_may_wait(struct player *player) {
    const struct live *queue;
    for (size_t cursor = 0;
         plan_may_hold_commands(&player->plan) && (queue = table_next(&player->live[OBJECT_QUEUE], &cursor));)
        if (queue->as_queue.in_order_instead && queue->as_queue.may_be_held)
            player_refuse(player,
                          "cannot replay call %" PRIu64 ": %s lacks out-of-order queues, and the program "
                          "waits while a user event holds other commands back",
                          player->plan.walk.call.id, player->report->device);
    return player->report->ending == PASS_RUNNING;
}

void player_wait(struct player *player, cl_event event) {
    if (player_may_wait(player))
        player_check_wait(player, clWaitForEvents(1, &event));
    player->report->steps++;
}

void player_check_wait(struct player *player, cl_int status) {
    if (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
        player->report->ending != PASS_RUNNING)
        return;
    struct buffer name = {0};
    print_constant(&name, status);
    snprintf(player->report->message, sizeof player->report->message, "the device gave up with error %s",
             buffer_text(&name));
    buffer_free(&name);
    player->report->ending = PASS_CRASHED;
    player_stop(player, player->report->launch - 1);
}

void *player_alloc(struct player *player, size_t size) {
    void *memory = calloc(1, size + !size);
    if (memory)
        return memory;
    player_refuse(player, "call %" PRIu64 " needs %zu bytes of host memory, which this machine lacks",
                  player->plan.walk.call.id, size);
    _exit(0);
}
