/* Reads a command's times, and moves them from the device's clock to the host's. */
#pragma once

#include "core/api/api.h"
#include "core/api/record.h"

#include <stdatomic.h>
#include <time.h>

/* The host's clock, in nanoseconds. */
static inline int64_t timing_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* What to add to one device's times. A zeroed struct is a clock not yet seen. */
struct device_clock {
    _Atomic int64_t offset;
    _Atomic int64_t checked; /* the host's time of the last command that bore on the offset */
};

/* An enqueued command, with the host's time before and after the call. */
struct timed_command {
    cl_event event;
    uint64_t call;
    int64_t entered, returned;
};

/* False if the command has not ended yet. */
bool timing_read(const cl_icd_dispatch *cl, const struct timed_command *command, struct device_clock *clock,
                 struct timing *out);
