/* Waits wherever the recorded program learned that a command had ended, and nowhere earlier. */
#pragma once

#include "replay/player.h"

/* Whether the current call, if it blocks, must be issued without blocking: other calls came before it
 * returned. */
bool waits_are_deferred(const struct player *player);

/* Waits for the event at the place where the current call returned. Retains it. */
void waits_defer(struct player *player, cl_event event);

/* Does the deferred waits of the calls that had returned before this one was entered. */
void waits_before(struct player *player, uint64_t call);

void waits_now(struct player *player, cl_event event);

/* False, after refusing the pass, if an in-order queue that stands in for an out-of-order one could be stuck.
 */
bool waits_can_end(struct player *player);

/* Lets all that was enqueued end, as far as it can. */
void waits_at_end(struct player *player);
