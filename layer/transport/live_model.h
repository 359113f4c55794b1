/* Runs the model of the calls inside the program, for the live log and for minimize_copies. It sees the same
 * records as the writer. Any thread may call. */
#pragma once

#include "core/api/call.h"
#include "core/api/record.h"
#include "core/model/region.h"
#include "core/recording/options.h"

#define LIVE_OPTIONS (OPTION_TRACE | OPTION_MINIMIZE_COPIES)

void live_model_feed(enum record_type type, uint64_t call, const void *body, size_t size);

/* skipped_copies_prove(), if no other thread is enqueuing a command. */
uint64_t live_model_prove_unchanged(const struct call *call, const struct region *region,
                                    const struct hash *hashes, bool *same, struct buffer *reason);

void live_model_forget(void);
