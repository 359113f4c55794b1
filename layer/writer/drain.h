/* Moves records from the ring into the trace until the program has ended. */
#pragma once

#include "core/recording/options.h"
#include "core/recording/ring.h"
#include "schema/store.h"

/* Returns once the program has ended and the ring is empty. If the trace can grow no more, it tells the layer
 * and sets `why`; the store then holds all the calls up to some point. */
#define DRAIN_MAX_SIZE "the trace has reached max_size"
void drain(struct ring *ring, struct store *store, const struct options *options, struct error *why);
