#include "replay/flights.h"

#include "replay/pointers.h"
#include "replay/waits.h"

#include <inttypes.h>
#include <stdlib.h>

enum { POLL_EVERY = 1024, MOST_LOOKED_PAST = 64, MOST_BYTES = 256 << 20, UNREAD = 0xA7 };

struct node {
    struct flight flight;
    struct node *next, **link;
};

struct flights {
    struct node *first, **last;
    struct table by_call; /* the first node of each call; its others follow it */
    uint64_t added, bytes;
};

void flights_expect(struct flight *flight, const struct payload *recorded, const struct region *region,
                    const void *base) {
    flight->result = recorded->data;
    flight->region = *region;
    flight->base = base;
    buffer_append(&flight->recorded, recorded->hashes.data, recorded->hashes.size);
}

void flights_mark_unread(struct flight *flight) {
    memset(flight->owned, UNREAD, region_span(&flight->region));
    flight->marked = true;
}

static bool was_cancelled(const struct player *player, const struct flight *flight) {
    const unsigned char *bytes = flight->owned;
    size_t size = region_span(&flight->region);
    return flight->marked && player->failed_user_event && size && bytes[0] == UNREAD &&
           !memcmp(bytes, bytes + 1, size - 1);
}

void flights_store(struct player *player, struct flight *flight) {
    static char gathered[CHUNK_SIZE];
    uint64_t size = flight->result.size = region_size(&flight->region);
    struct hash *hashes = player_alloc(player, chunk_count(size) * sizeof *hashes);
    for (size_t i = 0; i < chunk_count(size); i++) {
        const void *bytes = region_chunk(&flight->region, flight->base, i, gathered);
        bytes = pointers_as_recorded(player, flight->result.memory, bytes, chunk_size(size, i), gathered);
        hashes[i] = hash_bytes(bytes, chunk_size(size, i));
        bool known = (i && hash_equal(hashes[i], hashes[i - 1])) ||
                     (i < BUFFER_COUNT(&flight->recorded, struct hash) &&
                      hash_equal(hashes[i], BUFFER_ITEMS(&flight->recorded, struct hash)[i]));
        if (!known)
            store_chunk(player->results, hashes[i], bytes, chunk_size(size, i));
        player->report->steps++;
    }
    store_data(player->results, &flight->result, hashes);
    buffer_free(&flight->recorded);
    free(hashes);
}

/* Returns false if it has not ended. */
static bool deal_with(struct player *player, struct flight *flight) {
    struct timing timing = {.status = CL_INVALID_EVENT};
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo(flight->command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return false;
    if (flight->timed && timing_read(player->cl, &flight->command, &flight->timed->as_device.clock, &timing))
        store_timing(player->results, &timing);
    if (status == CL_COMPLETE && flight->result.call && !was_cancelled(player, flight))
        flights_store(player, flight);
    if (status == CL_COMPLETE && flight->lacks_input) {
        player_incomplete(player, "the recording ended before the bytes of call %" PRIu64 " could be taken",
                          flight->command.call);
        player_stop(player, flight->command.call - 1);
    }
    if (flight->mapped)
        clReleaseMemObject(flight->mapped);
    clReleaseEvent(flight->command.event);
    player->flights->bytes -= flight->owned ? region_span(&flight->region) : 0;
    buffer_free(&flight->recorded);
    free(flight->owned);
    return true;
}

static void remove_node(struct flights *flights, struct node *node) {
    uint64_t call = node->flight.command.call;
    *node->link = node->next;
    *(node->next ? &node->next->link : &flights->last) = node->link;
    if (table_get(&flights->by_call, call) == node && table_remove(&flights->by_call, call) && node->next &&
        node->next->flight.command.call == call)
        table_put(&flights->by_call, call, node->next);
    free(node);
}

/* Deals with the flights of `call`, or with all if that is 0, until `patience` of them have not ended. */
static void sweep(struct player *player, bool waits, uint64_t call, size_t patience) {
    struct flights *flights = player->flights;
    struct node *next = !flights ? NULL : call ? table_get(&flights->by_call, call) : flights->first;
    for (struct node *node; (node = next) && patience && (!call || node->flight.command.call == call);) {
        next = node->next;
        if (waits)
            waits_now(player, node->flight.command.event);
        if (deal_with(player, &node->flight))
            remove_node(flights, node);
        else
            patience--;
    }
}

void flights_poll(struct player *player) {
    sweep(player, false, 0, MOST_LOOKED_PAST);
}

void flights_land(struct player *player, uint64_t call) {
    /* At the end, some may be behind a user event that was never set. */
    sweep(player, call || !player->unset_user_events, call, SIZE_MAX);
}

void flights_add(struct player *player, const struct flight *flight) {
    if (!player->flights) {
        player->flights = player_alloc(player, sizeof *player->flights);
        player->flights->last = &player->flights->first;
    }
    struct flights *flights = player->flights;
    struct node *node = *flights->last = player_alloc(player, sizeof *node);
    *node = (struct node){*flight, .link = flights->last};
    flights->last = &node->next;
    if (!table_get(&flights->by_call, flight->command.call) &&
        !table_put(&flights->by_call, flight->command.call, node))
        player_refuse(player, "out of memory");
    clRetainEvent(flight->command.event);
    if (flight->mapped)
        clRetainMemObject(flight->mapped);
    flights->bytes += flight->owned ? region_span(&flight->region) : 0;
    /* The program may have used one host buffer where we have one for each command. */
    if (flights->bytes > MOST_BYTES && !player->unset_user_events)
        flights_land(player, 0);
    else if (++flights->added % POLL_EVERY == 0 || flight->owned)
        flights_poll(player);
}
