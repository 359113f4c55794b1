/* SVM and USM allocations get other addresses here. An aligned word, in memory or in a kernel argument, that
 * held an address in one of them is moved with it on the way in, and moved back in results, unless it is
 * known to be a number (schema/pointer_holders.h). */
#pragma once

#include "replay/run/player.h"

void pointers_add(struct player *player, const struct memory *allocation, const void *address);

/* Results may still point into it. */
void pointers_retire(struct player *player, uint64_t allocation);

/* `may_hold` tells whether the bytes are of a type that can have pointers in it. */
void pointers_relocate(const struct player *player, void *bytes, size_t size, bool may_hold);

/* The bytes with their pointers as recorded: in `scratch`, which may be `bytes`, if any allocation was made.
 */
const void *pointers_as_recorded(const struct player *player, uint64_t memory, const void *bytes, size_t size,
                                 void *scratch);

/* Unpacks a payload into a region, and relocates it. Stops the pass if the trace is damaged. */
bool pointers_unpack(struct player *player, struct trace *from, const struct payload *payload,
                     const struct region *region, void *base);
