/* What the recording proves about the pieces of a plan, before and after its range. Bytes are proven by an
 * upload, initial contents, a read-back or a snapshot, with nothing able to write them in between. */
#pragma once

#include "replay/extract/plan.h"

struct recorded;

/* Follows the whole trace, and sets `gated` and each piece's `existed`, `written` and `is_output`. NULL when
 * out of memory; other errors are the trace's. */
struct recorded *recorded_find(struct plan *plan);
void recorded_free(struct recorded *recorded);

/* Makes the piece's holding, with what the recording has of it. False, with `error` set, on failure. */
bool recorded_load(const struct recorded *recorded, struct piece *piece, bool after, struct error *error);
