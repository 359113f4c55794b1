/* For the option `stacks`: tells the writer of each distinct stack, once. Any thread may call. */
#pragma once

#include <stdint.h>

/* The id of the stack of a call that was made at `site`, which stands for that site in the trace. */
uint64_t stacks_note(uint64_t site);
