/* Follows fine-grained SVM and USM, which host and device change with no call, by comparing chunk hashes.
 * What changed while no command could write it is the host's doing, and is stored before the next command
 * that can read it. What it holds when the last such command has ended is a result. Any thread may call. */
#pragma once

#include "layer/capture/invocation.h"

void fine_grained_created(struct object *allocation);
void fine_grained_freed(struct object *allocation);

/* Whether any fine-grained allocation is live. */
bool fine_grained_any(void);

/* Before a command that reaches `memory`, which may be NULL or any object. */
void fine_grained_before_use(struct invocation *invocation, struct object *memory);

/* After such a command is enqueued, if it may write there. */
void fine_grained_written_by(const struct invocation *invocation, struct object *memory);

/* Before a user event is set: the host may have filled what the commands behind it will read. */
void fine_grained_before_release(struct invocation *invocation);

/* Notes the allocations that pointers among these bytes lead to, which a kernel may reach with no other sign.
 */
void fine_grained_find_pointers(const void *bytes, size_t size);

/* Gives each of those allocations, also one that is found meanwhile, then NULL. `*cursor` starts at 0. */
struct object *fine_grained_next_pointed_to(uint64_t *cursor);

/* Whether a command that has not ended may write at this address. */
bool fine_grained_busy_at(const void *address);

/* All of the allocation is stored again before its next use. */
void fine_grained_forget_contents(const struct object *allocation);

void fine_grained_forget(void);
