/* Walks a trace's calls, with what each did on a device: its times, its copy and the memory it touched. It
 * serves the page and the exports. */
#pragma once

#include "schema/walk.h"

/* Times count from the start of the recording, and lie between 0 and this whatever the file says. */
#define ACTIVITY_MAX_TIME ((int64_t)1 << 50)

enum activity_kind {
    ACTIVITY_OTHER,
    ACTIVITY_LAUNCH,
    ACTIVITY_TO_DEVICE,
    ACTIVITY_FROM_DEVICE,
    ACTIVITY_ON_DEVICE, /* a copy or a fill */
    ACTIVITY_BUILD,
    ACTIVITY_WAIT,
    ACTIVITY_KIND_COUNT
};

/* Everything is valid until the next call. */
struct activity {
    struct walk walk;
    enum activity_kind kind;
    const char *name; /* of the kernel for a launch, else of the function */
    const struct kernel *kernel;
    int64_t entered, returned; /* both the same if the call never returned */
    struct effects effects;

    uint64_t queue; /* 0 unless a command was enqueued */
    bool ended;     /* the command was seen to end, with `status` */
    cl_int status;
    bool timed; /* if not, the four times are all `returned` */
    int64_t queued, submitted, started, finished;

    struct activity_copy {
        bool present;
        uint64_t bytes, wasted, elided;
        const char *waste, *reason; /* empty where the trace has none */
    } copy;

    int64_t origin; /* on the trace's clock */
};

void activity_start(struct activity *activity, struct trace *trace);

/* False at the end, and on an error, which is the trace's. */
bool activity_next(struct activity *activity);
void activity_end(struct activity *activity);

/* A time on the trace's clock, counted as the activity's are. */
int64_t activity_time(const struct activity *activity, int64_t time);

/* "launch", "to_device" and so on. */
const char *activity_kind_name(enum activity_kind kind);

/* What to say of a call that the trace does not show to return. */
static inline const char *activity_unreturned(const struct activity *activity) {
    return trace_stopped_early(activity->walk.trace) ? "not recorded to its end" : "never returned";
}
