#include "replay/run/pending_commands.h"

#include "replay/run/pointers.h"

#include <inttypes.h>
#include <stdlib.h>

enum { POLL_EVERY = 1024, MOST_LOOKED_PAST = 64, MOST_BYTES = 256 << 20, UNREAD = 0xA7 };

struct node {
    struct pending_command command;
    struct node *next, **link;
};

struct pending_commands {
    struct node *first, **last;
    struct table by_call; /* the first node of each call; its others follow it */
    uint64_t added, bytes;
};

void pending_commands_expect(struct pending_command *command, const struct payload *recorded,
                             const struct region *region, const void *base) {
    command->result = recorded->data;
    command->region = *region;
    command->base = base;
    buffer_append(&command->recorded, recorded->hashes.data, recorded->hashes.size);
}

void pending_commands_mark_unread(struct pending_command *command) {
    memset(command->owned, UNREAD, region_span(&command->region));
    command->marked = true;
}

static bool was_cancelled(const struct player *player, const struct pending_command *command) {
    const unsigned char *bytes = command->owned;
    size_t size = region_span(&command->region);
    return command->marked && player->failed_user_event && size && bytes[0] == UNREAD &&
           !memcmp(bytes, bytes + 1, size - 1);
}

void pending_commands_store(struct player *player, struct pending_command *command) {
    static char gathered[CHUNK_SIZE];
    uint64_t size = command->result.size = region_size(&command->region);
    struct hash *hashes = player_alloc(player, chunk_count(size) * sizeof *hashes);
    for (size_t i = 0; i < chunk_count(size); i++) {
        const void *bytes = region_chunk(&command->region, command->base, i, gathered);
        bytes = pointers_as_recorded(player, command->result.memory, bytes, chunk_size(size, i), gathered);
        hashes[i] = hash_bytes(bytes, chunk_size(size, i));
        bool known = (i && hash_equal(hashes[i], hashes[i - 1])) ||
                     (i < BUFFER_COUNT(&command->recorded, struct hash) &&
                      hash_equal(hashes[i], BUFFER_ITEMS(&command->recorded, struct hash)[i]));
        if (!known && !(player->earlier && chunk_is_stored(&player->earlier->database, hashes[i])))
            store_chunk(player->results, hashes[i], bytes, chunk_size(size, i));
        player->report->steps++;
    }
    store_data(player->results, &command->result, hashes);
    buffer_free(&command->recorded);
    free(hashes);
}

/* Returns false if it has not ended. */
static bool deal_with(struct player *player, struct pending_command *command) {
    struct timing timing = {.status = CL_INVALID_EVENT};
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo(command->command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return false;
    if (command->timed &&
        timing_read(player->cl, &command->command, &command->timed->as_device.clock, &timing))
        store_timing(player->results, &timing);
    if (status == CL_COMPLETE && command->result.call && !was_cancelled(player, command))
        pending_commands_store(player, command);
    if (status == CL_COMPLETE && command->lacks_input) {
        player_incomplete(player, "the recording ended before the bytes of call %" PRIu64 " could be taken",
                          command->command.call);
        player_stop(player, command->command.call - 1);
    }
    if (command->mapped)
        clReleaseMemObject(command->mapped);
    clReleaseEvent(command->command.event);
    player->pending->bytes -= command->owned ? region_span(&command->region) : 0;
    buffer_free(&command->recorded);
    free(command->owned);
    return true;
}

static void remove_node(struct pending_commands *pending, struct node *node) {
    uint64_t call = node->command.command.call;
    *node->link = node->next;
    *(node->next ? &node->next->link : &pending->last) = node->link;
    if (table_get(&pending->by_call, call) == node && table_remove(&pending->by_call, call) && node->next &&
        node->next->command.command.call == call)
        table_put(&pending->by_call, call, node->next);
    free(node);
}

/* Deals with the commands of `call`, or with all if that is 0, until `patience` of them have not ended. */
static void sweep(struct player *player, bool waits, uint64_t call, size_t patience) {
    struct pending_commands *pending = player->pending;
    struct node *next = !pending ? NULL : call ? table_get(&pending->by_call, call) : pending->first;
    for (struct node *node; (node = next) && patience && (!call || node->command.command.call == call);) {
        next = node->next;
        if (waits)
            player_wait(player, node->command.command.event);
        if (deal_with(player, &node->command))
            remove_node(pending, node);
        else
            patience--;
    }
}

void pending_commands_poll(struct player *player) {
    sweep(player, false, 0, MOST_LOOKED_PAST);
}

void pending_commands_wait(struct player *player, uint64_t call) {
    /* At the end, some may be behind a user event that was never set. */
    sweep(player, call || !plan_may_hold_commands(&player->plan), call, SIZE_MAX);
}

void pending_commands_add(struct player *player, const struct pending_command *command) {
    if (!player->pending) {
        player->pending = player_alloc(player, sizeof *player->pending);
        player->pending->last = &player->pending->first;
    }
    struct pending_commands *pending = player->pending;
    struct node *node = *pending->last = player_alloc(player, sizeof *node);
    *node = (struct node){*command, .link = pending->last};
    pending->last = &node->next;
    if (!table_get(&pending->by_call, command->command.call) &&
        !table_put(&pending->by_call, command->command.call, node))
        player_refuse(player, "out of memory");
    clRetainEvent(command->command.event);
    if (command->mapped)
        clRetainMemObject(command->mapped);
    pending->bytes += command->owned ? region_span(&command->region) : 0;
    /* The program may have used one host buffer where we have one for each command. */
    if (pending->bytes > MOST_BYTES && !plan_may_hold_commands(&player->plan))
        pending_commands_wait(player, 0);
    else if (++pending->added % POLL_EVERY == 0 || command->owned)
        pending_commands_poll(player);
}

void pending_commands_track(struct player *player, cl_event event) {
    pending_commands_add(
        player, &(struct pending_command){.command = {.event = event, .call = player->plan.walk.call.id}});
}
