/* Frames of the calling thread's stack, from the innermost on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_FRAMES = 128 };

struct frames {
    size_t count;
    uint64_t sites[MOST_FRAMES]; /* addresses, or ids from frames_id() */
};

/* A site that is no address, made from what tells it apart. `is_new` is set unless it has been given lately.
 */
uint64_t frames_id(const void *key, size_t size, bool *is_new);

/* A function that the program may have, or come to have when it loads a library; or NULL. `found` and `loads`
 * are the caller's, and start as 0. */
void *frames_find_symbol(const char *name, void *_Atomic *found, _Atomic uint64_t *loads);

void frames_forget(void);
