#include "replay/run/transfers.h"

#include "replay/run/invoke.h"
#include "replay/run/pending_commands.h"
#include "replay/run/pointers.h"
#include "replay/run/probe.h"
#include "replay/run/status_check.h"

#include <inttypes.h>
#include <stdlib.h>

struct open_map {
    char *pointer;
    struct region on_host;
};

/* The pointer to pass for the host's side. Only the span is allocated, however far in its origin puts it. */
static char *host_memory(struct player *player, const struct region *region, void **owned) {
    size_t size = region_span(region) + (region_is_linear(region) ? 1 : region->row_pitch);
    *owned = malloc(size);
    *owned = *owned ? *owned : player_alloc(player, size);
    return (char *)((uintptr_t)*owned - region->offset);
}

void transfers_copy(struct player *player, struct driver_call *current) {
    struct transfer transfer = current->step->transfer;
    const struct payload *input = call_payloads_find(&player->plan.payloads, DATA_INPUT, 0),
                         *result = call_payloads_find(&player->plan.payloads, DATA_RESULT, 0);
    struct pending_command command = {.command.call = current->call.id};
    bool uploads = !transfer.src.memory, downloads = !transfer.dst.memory;
    if (uploads || downloads) {
        command.region = uploads ? transfer.src : transfer.dst;
        char *base = host_memory(player, &command.region, &command.owned);
        *driver_call_word(current, uploads ? ROLE_SRC : ROLE_DST) = (uintptr_t)base;

        if (downloads && (plan_may_hold_commands(&player->plan) || player->failed_user_event))
            pending_commands_mark_unread(&command);
        command.lacks_input = uploads && !input && region_size(&command.region);
        if (uploads && input)
            pointers_unpack(player, player->trace, input, &command.region, base);
        if (uploads && input)
            probe_mask_upload(player, &command.region, base);
        if (downloads && result)
            pending_commands_expect(&command, result, &transfer.dst, base);
        current->needs_event = true;
    }
    if (!player->stopped)
        invoke_call(player, current);
    status_check(player, current);
    if ((command.command.event = current->event) && command.owned) {
        pending_commands_add(player, &command);
    } else {
        buffer_free(&command.recorded);
        free(command.owned);
    }
}

static uint64_t pitch_of(struct driver_call *current, enum api_role role) {
    return current->call.function->positions[role] && *driver_call_word(current, role)
               ? *(size_t *)*driver_call_word(current, role)
               : 0;
}

void transfers_map(struct player *player, struct driver_call *current) {
    struct transfer transfer = current->step->transfer;
    current->needs_event = true;
    struct open_map *map = invoke_checked(player, current) && current->event
                               ? table_add(&player->maps, current->call.id, sizeof *map)
                               : NULL;
    if (!map)
        return;
    bool of_object = current->call.function->returns == RETURNS_POINTER;
    map->pointer = (char *)(of_object ? current->result : *driver_call_word(current, ROLE_SRC));
    map->on_host = transfer_on_host(
        &transfer.src, objects_memory(&player->plan.walk.objects, transfer.src.memory),
        pitch_of(current, ROLE_MAPPED_ROW_PITCH), pitch_of(current, ROLE_MAPPED_SLICE_PITCH));
    const struct payload *result = call_payloads_find(&player->plan.payloads, DATA_RESULT, 0);
    struct pending_command command = {.command = {.event = current->event, .call = current->call.id},
                                      .mapped =
                                          of_object ? (cl_mem)*driver_call_word(current, ROLE_SRC) : NULL};
    if (result || (result = call_payloads_find(&player->plan.payloads, DATA_MAPPED, 0)))
        pending_commands_expect(&command, result, &map->on_host, map->pointer);

    pending_commands_add(player, &command);
    pending_commands_poll(player);
}

void transfers_unmap(struct player *player, struct driver_call *current) {
    uint64_t id = call_number(&current->call, ROLE_MAPPING);
    struct open_map *map = table_remove(&player->maps, id);
    const struct payload *input = call_payloads_find(&player->plan.payloads, DATA_INPUT, 0);
    if (!map) {
        player_give_up(player, "unmaps what the replay could not map");
        return;
    }

    if (input && !player->stopped)
        pointers_unpack(player, player->trace, input, &map->on_host, map->pointer);
    *driver_call_word(current, ROLE_MAPPING) = (uintptr_t)map->pointer;
    free(map);
    invoke_checked(player, current);
}
