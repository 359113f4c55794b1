/* Notices a program that changes CL_MEM_USE_HOST_PTR memory with no map or transfer. The memory is hashed
 * whenever no command can be writing it, and compared when a command is about to read it. Any thread may
 * call.
 *
 * A device other than a CPU may write its results back at any time, so what it wrote is not checked until it
 * is mapped. */
#pragma once

#include "layer/capture/invocation.h"

void host_pointers_created(const struct invocation *invocation, const struct memory *memory, const char *host,
                           uint64_t size);
void host_pointers_released(const struct memory *memory);

bool host_pointers_any(void);
bool host_pointers_hold(const char *start, uint64_t size);

/* Before a command that may read the object. */
void host_pointers_check(const struct invocation *invocation, const struct memory *memory);

/* After a command was enqueued that may write the object, or this part of the host's memory. Unless it
 * blocks, it needs an event. */
void host_pointers_written(const struct invocation *invocation, const struct memory *memory);
void host_pointers_written_at(const struct invocation *invocation, const char *start, uint64_t size);

/* The host may write from a map until its unmap has ended. The first gives NULL if there is nothing to watch.
 */
struct host_write *host_pointers_mapped(const struct memory *memory, bool is_whole);
void host_pointers_unmapped(const struct invocation *invocation, struct host_write *map);

void host_pointers_forget(void);
