/* Tells whether the program's memory can be read, so that a bad pointer gets the driver's answer and no
 * crash. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/model/region.h"

/* For arguments. Costs a system call only for pages that it has not seen lately. */
bool readable_bytes(const void *address, size_t size);

/* The same for the first and the last byte of a region, which tells the host's memory from a device's. */
static inline bool readable_ends(const struct region *region, const char *base) {
    uint64_t span = region_span(region);
    return !span ||
           (readable_bytes(base + region->offset, 1) && readable_bytes(base + region->offset + span - 1, 1));
}

/* For memory that the program may have let go of. Always asks the kernel. */
bool readable_still_mapped(const void *address, size_t size);
