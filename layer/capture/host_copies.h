/* Looks at what a read is about to overwrite. A read is needless only if the host still has those bytes, and
 * the program may have changed its copy since the last transfer. Any thread may call. */
#pragma once

#include "core/model/region.h"

/* Stores a transfer's pointers to the host's memory. Either may be NULL. */
void host_copies_store_addresses(uint64_t call, const void *source, const void *destination);

/* A transfer has used this host memory. */
void host_copies_note(const struct region *region, const char *base);

/* Before a read: sends NOTE_HOST_HELD, if an earlier transfer used the same host memory. */
void host_copies_check(uint64_t call, const struct region *region, const char *base);

void host_copies_forget(void);
