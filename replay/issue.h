/* Makes one recorded call again: its arguments from the API description, then whatever its handler adds. */
#pragma once

#include "replay/player.h"

void issue_call(struct player *player, const struct call *call);

/* For handlers: calls the driver. A command gets its event, and a new object its place among the live ones.
 */
void issue_invoke(struct player *player, struct issue *issue);

/* For handlers: compares the status with the recorded one. Returns whether the call succeeded in both. */
bool issue_check(struct player *player, const struct issue *issue);

/* Makes the issue a call of another function, whose words the handler then sets. */
void issue_become(const struct player *player, struct issue *issue, enum api_id id);

/* Zeroed memory that lasts until the handler returns. */
void *issue_alloc(struct player *player, struct issue *issue, size_t size);

/* Whether the devices in use are new enough to have the function. */
bool issue_is_available(const struct player *player, const struct api_function *function);

static inline uint64_t *issue_word(struct issue *issue, enum api_role role) {
    return &issue->words[api_position(issue->function, role)];
}

typedef void handler(struct player *player, struct issue *issue);

/* targets.c */
handler targets_partition, targets_create_context, targets_create_queue, targets_release_queue;

/* programs.c */
handler programs_from_source, programs_from_binary, programs_from_il, programs_build;

/* memories.c */
handler memories_create, memories_allocate, memories_free;

/* transfers.c */
handler transfers_copy, transfers_map, transfers_unmap;

/* launches.c */
handler launches_set_argument, launches_launch, launches_clone;

/* waits.c */
handler waits_finish, waits_for_events, waits_query, waits_user_event, waits_callback, waits_told;

/* substitutes.c: older functions for newer ones, and the other way round. */
handler substitutes_sampler, substitutes_ordering, substitutes_optional;
