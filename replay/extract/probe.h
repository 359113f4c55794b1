/* The player's side of `struct probe`. */
#pragma once

#include "replay/player.h"

/* Whether the current call is to be issued. At the probe's place, takes the contents and stops the pass. */
bool probe_admits(struct player *player);

/* Applies the probe's mask for the current call, if there is one, to the bytes that it is about to upload. */
void probe_mask_upload(const struct player *player, const struct region *region, void *base);

/* A byte for each place in each upload. Unlike a fill, it shows when a kernel moves bytes about. */
uint8_t probe_scramble(uint64_t call, uint64_t at);

/* Takes the contents now, if the pass has a probe and is still running. */
void probe_take(struct player *player);
