/* Runs the model of the calls inside the program, for the live log and for minimize_copies. It sees the same
 * records as the writer. Any thread may call. */
#pragma once

#include "core/call.h"
#include "core/options.h"
#include "core/record.h"
#include "core/region.h"

#define LIVE_OPTIONS (OPTION_TRACE | OPTION_MINIMIZE_COPIES)

void live_feed(enum record_type type, uint64_t call, const void *body, size_t size);

/* copies_prove_unchanged(), if no other thread is enqueuing a command. */
uint64_t live_prove_unchanged(const struct call *call, const struct region *region, const struct hash *hashes,
                              bool *same, struct buffer *reason);

void live_forget(void);
