/* Tells whether the program's memory can be read, so that a bad pointer gets the driver's answer and no
 * crash. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For arguments. Costs a system call only for pages that it has not seen lately. */
bool probe_readable(const void *address, size_t size);

/* For memory that the program may have let go of. Always asks the kernel. */
bool probe_mapped(const void *address, size_t size);
