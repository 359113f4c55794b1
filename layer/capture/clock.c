#include "layer/capture/clock.h"

#ifdef __x86_64__

enum { RATE_EVERY_NS = 10000000, INTERRUPTED_TICKS = 1 << 10 };

int64_t clock_anchor(void) {
    struct thread_clock *clock = &thread.clock;
    uint64_t before = __builtin_ia32_rdtsc();
    int64_t now = timing_now();
    uint64_t spent = __builtin_ia32_rdtsc() - before;
    if (spent > INTERRUPTED_TICKS)
        return now;
    clock->ticks = before + spent / 2;
    clock->time = now;
    if (now - clock->rate_time > RATE_EVERY_NS) {
        double per_tick = (double)(now - clock->rate_time) / (double)(clock->ticks - clock->rate_ticks);
        clock->rate = clock->rate_time && per_tick < 2 ? (uint64_t)(per_tick * (1ull << CLOCK_RATE_BITS)) : 0;
        clock->rate_time = now;
        clock->rate_ticks = clock->ticks;
    }
    return now;
}

#endif
