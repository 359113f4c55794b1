/* Handlers that give transfers their host memory, and take what reads and maps return. */
#include "replay/extract/probe.h"
#include "replay/flights.h"
#include "replay/issue.h"
#include "replay/pointers.h"

#include <inttypes.h>
#include <stdlib.h>

struct open_map {
    char *pointer;
    struct region on_host;
    bool has_result;
};

static bool describe(struct player *player, const struct issue *issue, struct transfer *transfer) {
    if (objects_transfer(&player->walk.objects, issue->call, transfer))
        return true;
    if (issue->call->returned) {
        player_incomplete(player, "call %" PRIu64 " (%s) reaches outside its memory object", issue->call->id,
                          issue->function->name);
        player_stop(player, issue->call->id - 1);
    }
    return false;
}

/* The pointer to pass for the host's side. Only the span is allocated, however far in its origin puts it. */
static char *host_memory(struct player *player, const struct region *region, void **owned) {
    size_t size = region_span(region) + (region_is_linear(region) ? 1 : region->row_pitch);
    *owned = malloc(size);
    *owned = *owned ? *owned : player_alloc(player, size);
    return (char *)((uintptr_t)*owned - region->offset);
}

void transfers_copy(struct player *player, struct issue *issue) {
    struct transfer transfer;
    if (!describe(player, issue, &transfer))
        return;
    const struct payload *input = call_payloads_find(&player->payloads, DATA_INPUT, 0),
                         *result = call_payloads_find(&player->payloads, DATA_RESULT, 0);
    struct flight flight = {.command.call = issue->call->id};
    bool uploads = !transfer.src.memory, downloads = !transfer.dst.memory;
    if (uploads && !issue->call->returned && !input)
        return;
    if (uploads && downloads) { /* between two places on the host: only its order matters */
        *issue_word(issue, ROLE_SIZE) = *issue_word(issue, ROLE_SIZE) > 0;
        *issue_word(issue, ROLE_DST) += 4096;
    } else if (uploads || downloads) {
        flight.region = uploads ? transfer.src : transfer.dst;
        char *base = host_memory(player, &flight.region, &flight.owned);
        *issue_word(issue, uploads ? ROLE_SRC : ROLE_DST) = (uintptr_t)base;
        /* With both pitches the same, drivers agree on where a 1D array's layers are. */
        const struct memory *object =
            objects_memory(&player->walk.objects, transfer.src.memory | transfer.dst.memory);
        if (transfer_other_layer_pitch(issue->call, object, &flight.region))
            *issue_word(issue, uploads ? ROLE_SRC_ROW_PITCH : ROLE_DST_ROW_PITCH) = flight.region.row_pitch;
        if (downloads && (player->unset_user_events || player->failed_user_event))
            flights_mark_unread(&flight);
        flight.lacks_input = uploads && !input && region_size(&flight.region);
        if (uploads && input)
            pointers_unpack(player, player->trace, input, &flight.region, base);
        if (uploads && input)
            probe_mask_upload(player, &flight.region, base);
        if (downloads && result)
            flights_expect(&flight, result, &transfer.dst, base);
        issue->needs_event = true;
    }
    if (!player->stopped)
        issue_invoke(player, issue);
    issue_check(player, issue);
    if ((flight.command.event = issue->event) && flight.owned) {
        flights_add(player, &flight);
    } else {
        buffer_free(&flight.recorded);
        free(flight.owned);
    }
}

static uint64_t pitch_of(struct issue *issue, enum api_role role) {
    return issue->function->positions[role] && *issue_word(issue, role) ? *(size_t *)*issue_word(issue, role)
                                                                        : 0;
}

void transfers_map(struct player *player, struct issue *issue) {
    struct transfer transfer;
    if (!describe(player, issue, &transfer))
        return;
    issue->needs_event = true;
    issue_invoke(player, issue);
    struct open_map *map = issue_check(player, issue) && issue->event
                               ? table_add(&player->maps, issue->call->id, sizeof *map)
                               : NULL;
    if (!map)
        return;
    bool of_object = issue->function->returns == RETURNS_POINTER;
    map->pointer = (char *)(of_object ? issue->result : *issue_word(issue, ROLE_SRC));
    map->on_host =
        transfer_on_host(&transfer.src, objects_memory(&player->walk.objects, transfer.src.memory),
                         pitch_of(issue, ROLE_MAPPED_ROW_PITCH), pitch_of(issue, ROLE_MAPPED_SLICE_PITCH));
    const struct payload *result = call_payloads_find(&player->payloads, DATA_RESULT, 0);
    struct flight flight = {.command = {.event = issue->event, .call = issue->call->id},
                            .mapped = of_object ? (cl_mem)*issue_word(issue, ROLE_SRC) : NULL};
    if (result || (result = call_payloads_find(&player->payloads, DATA_MAPPED, 0)))
        flights_expect(&flight, result, &map->on_host, map->pointer);
    map->has_result = result;
    flights_add(player, &flight);
    flights_poll(player);
}

void transfers_unmap(struct player *player, struct issue *issue) {
    uint64_t id = call_number(issue->call, ROLE_MAPPING);
    struct open_map *map = table_remove(&player->maps, id);
    const struct payload *input = call_payloads_find(&player->payloads, DATA_INPUT, 0);
    if (!map) {
        player_incomplete(player, "call %" PRIu64 " unmaps what no recorded call mapped", issue->call->id);
        player_stop(player, issue->call->id - 1);
        return;
    }
    if (input || map->has_result) /* the program had seen the map end */
        flights_land(player, id);
    if (input && !player->stopped)
        pointers_unpack(player, player->trace, input, &map->on_host, map->pointer);
    *issue_word(issue, ROLE_MAPPING) = (uintptr_t)map->pointer;
    free(map);
    issue_invoke(player, issue);
    issue_check(player, issue);
}
