#include "core/device/timing.h"

#include <sys/param.h>

enum { NS_PER_NS_OF_DRIFT = 2000 }; /* the most that NTP makes a clock slew */

/* A driver with no clock may number a command's stages instead, as rusticl does. */
enum { PLACEHOLDERS_BELOW = 16 };

/* A command was not queued before its call was entered, and has ended by now: that bounds the offset from
 * both sides. It should also be queued before its call returns, but NVIDIA's driver stamps one that it holds
 * back only when it lets it go. So that bound moves the offset no faster than a clock drifts. */
static int64_t offset_for(struct device_clock *clock, const struct timed_command *command, int64_t queued,
                          int64_t end) {
    int64_t lowest = command->entered - queued, highest = command->returned - queued;
    int64_t offset = atomic_load_explicit(&clock->offset, memory_order_relaxed);
    int64_t checked = atomic_load_explicit(&clock->checked, memory_order_relaxed);
    int64_t drift = MAX(command->entered - checked, 0) / NS_PER_NS_OF_DRIFT;
    if (!checked || offset < lowest) {
        offset = lowest;
    } else if (offset > highest) {
        int64_t latest = timing_now() - end;
        offset = MAX(highest, MIN(latest, offset - drift));
    }
    atomic_store_explicit(&clock->offset, offset, memory_order_relaxed);
    if (drift || offset <= highest)
        atomic_store_explicit(&clock->checked, MAX(checked, command->entered), memory_order_relaxed);
    return offset;
}

static int64_t stamp(const cl_icd_dispatch *cl, cl_event event, cl_profiling_info name, int64_t latest) {
    cl_ulong time = 0;
    cl->clGetEventProfilingInfo(event, name, sizeof time, &time, NULL);
    return time && time <= (cl_ulong)latest ? (int64_t)time : latest;
}

bool timing_read(const cl_icd_dispatch *cl, const struct timed_command *command, struct device_clock *clock,
                 struct timing *out) {
    cl_int status = CL_INVALID_EVENT;
    cl_ulong end = 0;
    cl->clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return false;
    *out = (struct timing){.call = command->call, .status = status};
    if (status == CL_COMPLETE)
        cl->clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    if (end < PLACEHOLDERS_BELOW || end > INT64_MAX)
        return true;
    int64_t start = stamp(cl, command->event, CL_PROFILING_COMMAND_START, (int64_t)end);
    int64_t submit = stamp(cl, command->event, CL_PROFILING_COMMAND_SUBMIT, start);
    int64_t queued = stamp(cl, command->event, CL_PROFILING_COMMAND_QUEUED, submit);
    int64_t offset = out->offset = offset_for(clock, command, queued, (int64_t)end);
    out->queued = queued + offset;
    out->submit = submit + offset;
    out->start = start + offset;
    out->end = (int64_t)end + offset;
    return true;
}
