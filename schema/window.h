/* The writer's part of keep_last: holds a trace to a size, by moving its start to later checkpoints. A
 * checkpoint's payloads wait here, and come into the file only when the trace starts at it. */
#pragma once

#include "schema/past.h"

struct window;

/* NULL when out of memory. */
struct window *window_new(struct store *store, uint64_t size);
void window_free(struct window *window);

/* Takes each call as it returns, once it is stored. `kernel` is that of a launch. After a checkpoint, no row
 * that `rows` counts may be used again. */
void window_add_call(struct window *window, const struct call *call, const struct kernel *kernel,
                     struct shared_rows rows);

/* These say whether to store a chunk or a payload. */
bool window_admits_chunk(struct window *window, struct hash hash);
bool window_admits_data(struct window *window, const struct data *data, const struct hash *hashes);

struct window_needs {
    uint32_t due, overdue; /* the number of the checkpoint that it wants soon, and at once; or 0 */
    uint64_t allowance;    /* by which the file may grow before the next window_tend() */
    bool is_full;          /* the live objects alone need more than the size */
};

/* After a commit: drops the past as far as the size demands. */
struct window_needs window_tend(struct window *window);
