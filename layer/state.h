/* The layer's state for the process and for each thread. A module's own tables are static in its file.
 *
 * Rules for all of the layer: hold no lock across a driver call, add no wait that the program could be needed
 * to end, and never exit or abort. */
#pragma once

#include "core/api/api.h"
#include "core/base/buffer.h"
#include "core/recording/options.h"

#include <stdatomic.h>

#define LAYER_EXPORT __attribute__((visibility("default")))

enum phase { PHASE_NEW, PHASE_RECORDING, PHASE_PASSING };

struct layer {
    _Atomic enum phase phase;
    bool ever_recorded;
    struct options options;
    const cl_icd_dispatch *_Atomic cl; /* for the layer's own calls */

    /* While there are any, a command may wait for the program itself. The model of order knows which commands
     * do, but it takes a lock. */
    _Atomic int unset_user_events;
};

/* See clock.h. */
struct thread_clock {
    uint64_t ticks, rate_ticks; /* at the last reading of the real clock, and when `rate` was measured */
    int64_t time, rate_time;
    uint64_t rate; /* nanoseconds per tick, in fixed point; 0 if not known */
    int64_t last;
};

struct thread {
    uint32_t number;        /* from 1, or 0 before its first call */
    uint64_t call;          /* its last */
    uintptr_t caller_frame; /* during a call: the program's live stack lies above this */
    bool inside;            /* the layer is at work: further OpenCL calls are the loader's or its own */
    bool forwarding;        /* and the driver has the program's own call */
    bool in_callback;
    /* The callback is for a command that has not ended. Drivers make those with events locked, so the layer
     * may ask about none. */
    bool in_early_callback;
    bool holds_others;         /* see quiet_moments.h */
    struct addition *addition; /* see additions.h */
    struct buffer record;
    void *recent_stacks; /* from malloc, for native_frames.c */
    struct thread_clock clock;
};

extern struct layer layer;
extern _Thread_local struct thread thread __attribute__((tls_model("initial-exec")));

static inline bool layer_wants(unsigned options) {
    return layer.options.flags & options;
}

/* Whether to take the bytes of transfers. */
static inline bool layer_takes_data(void) {
    return layer.phase == PHASE_RECORDING && !layer_wants(OPTION_NO_DATA);
}

/* Prints "cltape: " and one line on standard error, past the program's stdio. */
void layer_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Gives the thread its number, and sees to it that its memory is freed when it ends. */
void layer_adopt_thread(void);
