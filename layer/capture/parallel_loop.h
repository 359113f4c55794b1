/* Spreads a loop over helper threads, where there are spare cores. They start with the first large loop. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct loop {
    void (*body)(struct loop *loop, size_t index);
    size_t count;
    _Atomic size_t next;
    bool shared;
};

/* Lets the helpers begin, if they are free and the loop is long enough to repay waking them. */
void parallel_loop_start(struct loop *loop);

/* Does what is left of the loop, and returns when all of it is done. */
void parallel_loop_finish(struct loop *loop);

void parallel_loop_forget(void);
