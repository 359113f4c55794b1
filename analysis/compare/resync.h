/* Finds the way back after two threads have parted: which of their next commands correspond. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RESYNC_WINDOW = 256 };

struct resync_step {
    uint64_t key; /* equal for commands that may correspond */
    bool is_launch;
};

/* Pairs as many launches as it can, in order, and then as many other commands. `partners[i]` gets the index
 * in `b` of the counterpart of a[i], or -1. Each count is at most RESYNC_WINDOW. */
void resync_pair(const struct resync_step *a, size_t a_count, const struct resync_step *b, size_t b_count,
                 int *partners);
