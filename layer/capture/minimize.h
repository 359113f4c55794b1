/* minimize_copies: leaves out the parts of an upload that provably change nothing. */
#pragma once

#include "layer/capture/invocation.h"

/* Shrinks the upload, before the driver gets it, to what may change: one byte or pixel at the least. It stays
 * the same command, so its order, blocking, event and errors stay too. `hashes` may be NULL. */
void minimize_upload(struct invocation *invocation, const struct transfer *transfer,
                     const struct hash *hashes);
