/* The host's clock at half the cost of timing_now(), which would be a third of a recorded call. A thread
 * reads the real clock now and then, and counts processor ticks in between. So a counter that jumps or
 * changes its rate can put a time off by no more than that stretch. */
#pragma once

#include "core/device/timing.h"
#include "layer/state.h"

#ifdef __x86_64__

enum { CLOCK_STRETCH_TICKS = 1 << 16, CLOCK_RATE_BITS = 32 };

int64_t clock_anchor(void);

static inline int64_t clock_now(void) {
    struct thread_clock *clock = &thread.clock;
    uint64_t ticks = __builtin_ia32_rdtsc() - clock->ticks;
    int64_t now = ticks < CLOCK_STRETCH_TICKS && clock->rate
                      ? clock->time + (int64_t)(ticks * clock->rate >> CLOCK_RATE_BITS)
                      : clock_anchor();
    return clock->last = now > clock->last ? now : clock->last;
}

#else

static inline int64_t clock_now(void) {
    return timing_now();
}

#endif
