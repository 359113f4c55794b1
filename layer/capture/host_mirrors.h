/* For watch_host_memory. An object's mirror is the array that it was last uploaded from or read into. This
 * notices a mirror that has changed when a kernel is about to read the object. Any thread may call. */
#pragma once

#include "core/api/record.h"
#include "core/model/memory.h"
#include "core/model/region.h"

/* The payload has just gone from or to this region of the program's memory. */
void host_mirrors_transferred(const struct data *data, const struct region *region, const char *base);

/* Before a launch that may read the object. */
void host_mirrors_check(uint64_t call, const struct memory *memory);

/* The object has other contents now, or is gone. Then the same for memory that a command will change or take
 * away. */
void host_mirrors_drop(uint64_t memory, bool is_released);
void host_mirrors_drop_at(const char *start, uint64_t size);

void host_mirrors_forget(void);
