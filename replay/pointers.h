/* SVM and USM allocations get other addresses here. Any aligned word, in memory or in a kernel argument, that
 * held an address in one of them is moved with it on the way in, and moved back in results. */
#pragma once

#include "replay/player.h"

void pointers_add(struct player *player, const struct memory *allocation, const void *address);

/* Results may still point into it. */
void pointers_retire(struct player *player, uint64_t allocation);

void pointers_relocate(const struct player *player, void *bytes, size_t size);

/* The bytes with their pointers as recorded: in `scratch`, which may be `bytes`, if any allocation was made.
 */
const void *pointers_as_recorded(const struct player *player, const void *bytes, size_t size, void *scratch);

/* Unpacks a payload into a region, and relocates it. Stops the pass if the trace is damaged. */
bool pointers_unpack(struct player *player, struct trace *from, const struct payload *payload,
                     const struct region *region, void *base);

/* Writes what the host wrote to fine-grained memory before the current call. */
void pointers_apply_stores(struct player *player);

/* Takes the current call's results from fine-grained memory. */
void pointers_take_shared(struct player *player);
