/* The player's side of `struct probe`. */
#pragma once

#include "replay/run/player.h"

/* Applies the probe's mask for the current call, if there is one, to the bytes that it is about to upload. */
void probe_mask_upload(const struct player *player, const struct region *region, void *base);

/* A byte for each place in each upload. Unlike a fill, it shows when a kernel moves bytes about. */
uint8_t probe_scramble(uint64_t call, uint64_t at);

/* Takes the contents, once all commands have ended. */
void probe_take(struct player *player);
