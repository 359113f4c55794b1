#include "replay/flights.h"

#include "replay/pointers.h"
#include "replay/waits.h"

#include <inttypes.h>
#include <stdlib.h>

enum { POLL_EVERY = 1024, MOST_LOOKED_PAST = 64, MOST_BYTES = 256 << 20 };

struct node {
    struct flight flight;
    struct node *next;
};

struct flights {
    struct node *first, **last;
    uint64_t added, bytes;
};

void flights_expect(struct flight *flight, const struct payload *recorded, const struct region *region,
                    const void *base) {
    flight->result = recorded->data;
    flight->region = *region;
    flight->base = base;
    buffer_append(&flight->recorded, recorded->hashes.data, recorded->hashes.size);
}

void flights_store(struct player *player, struct flight *flight) {
    static char gathered[CHUNK_SIZE];
    uint64_t size = flight->result.size = region_size(&flight->region);
    struct hash *hashes = player_alloc(player, chunk_count(size) * sizeof *hashes);
    for (size_t i = 0; i < chunk_count(size); i++) {
        const void *bytes = region_chunk(&flight->region, flight->base, i, gathered);
        bytes = pointers_as_recorded(player, bytes, chunk_size(size, i), gathered);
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
    if (status == CL_COMPLETE && flight->result.call)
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

static void sweep(struct player *player, bool waits, uint64_t call) {
    struct flights *flights = player->flights;
    size_t looked_past = 0;
    for (struct node **link = flights ? &flights->first : NULL, *node;
         link && (node = *link) && looked_past < MOST_LOOKED_PAST;) {
        bool wanted = waits && (!call || node->flight.command.call == call);
        if (wanted)
            waits_now(player, node->flight.command.event);
        if ((wanted || !waits) && deal_with(player, &node->flight)) {
            if (!(*link = node->next))
                flights->last = link;
            free(node);
        } else {
            link = &node->next;
            looked_past += !waits && call == 0;
        }
    }
}

void flights_poll(struct player *player) {
    sweep(player, false, 0);
}

void flights_land(struct player *player, uint64_t call) {
    /* At the end, some may be behind a user event that was never set. */
    bool stuck = !call && player->unset_user_events;
    sweep(player, !stuck, stuck ? UINT64_MAX : call);
}

void flights_add(struct player *player, const struct flight *flight) {
    if (!player->flights) {
        player->flights = player_alloc(player, sizeof *player->flights);
        player->flights->last = &player->flights->first;
    }
    struct flights *flights = player->flights;
    struct node *node = *flights->last = player_alloc(player, sizeof *node);
    flights->last = &node->next;
    node->flight = *flight;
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
