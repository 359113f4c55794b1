#include "layer/capture/events.h"

#include "layer/capture/fine_grained.h"
#include "layer/state.h"

void events_user_created(struct invocation *invocation) {
    struct object *event = handles_find((void *)invocation->result, OBJECT_EVENT);
    if (event) {
        event->event.unset = true;
        layer.unset_user_events++;
    }
}

void events_before_set(struct invocation *invocation) {
    fine_grained_before_release(invocation);
    /* Found now: once it is set, another thread may release it. */
    struct object *event = invocation_subject(invocation);
    if (event && (cl_int)invocation_word(invocation, ROLE_VALUE) <= CL_COMPLETE &&
        atomic_exchange(&event->event.unset, false))
        invocation->state = event;
}

void events_set(struct invocation *invocation) {
    if (invocation->state)
        layer.unset_user_events--;
}

void events_released(struct object *event) {
    cl_event original = atomic_exchange(&event->event.stands_for, NULL);
    if (original)
        layer.cl->clReleaseEvent(original);
}

static void ask_original(struct invocation *invocation) {
    const struct object *event = invocation_subject(invocation);
    if (event && event->event.stands_for)
        invocation_set(invocation, ROLE_SUBJECT, (uintptr_t)event->event.stands_for);
}

void events_before_query(struct invocation *invocation) {
    if (invocation_word(invocation, ROLE_NAME) == CL_EVENT_COMMAND_TYPE)
        ask_original(invocation);
}

void events_queried(struct invocation *invocation) {
    const struct object *event = invocation_subject(invocation);
    cl_uint *count = invocation_pointer(invocation, ROLE_VALUE);
    if (!event || !count || !call_succeeded(&invocation->call) ||
        invocation_word(invocation, ROLE_NAME) != CL_EVENT_REFERENCE_COUNT)
        return;
    /* Asked again, since the layer may have let go of the event since the program's call. */
    layer.cl->clGetEventInfo(event->handle, CL_EVENT_REFERENCE_COUNT, sizeof *count, count, NULL);
    if (*count > (cl_uint)event->event.held)
        *count -= event->event.held;
}

/* Some drivers time commands on any queue. A queue of our own shows whether this one does. */
static bool times_unasked(const struct object *queue) {
    const cl_icd_dispatch *cl = layer.cl;
    struct object *device = queue->queue.device;
    if (!device || thread.in_callback)
        return device && device->device.times_unasked == 2;
    if (!device->device.times_unasked) {
        cl_command_queue plain = cl->clCreateCommandQueue(queue->queue.context, device->handle, 0, NULL);
        cl_event marker = NULL;
        cl_ulong time;
        bool timed =
            plain && cl->clEnqueueMarker(plain, &marker) == CL_SUCCESS && cl->clFinish(plain) == CL_SUCCESS &&
            cl->clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL) ==
                CL_SUCCESS;
        if (marker)
            cl->clReleaseEvent(marker);
        if (plain)
            cl->clReleaseCommandQueue(plain);
        device->device.times_unasked = 1 + timed;
    }
    return device->device.times_unasked == 2;
}

static cl_int status_of(cl_event event) {
    cl_int status = CL_COMPLETE;
    layer.cl->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* The command has ended, but the read of its late upload has not. Its times would tell the program that the
 * event is complete.
 */
static bool is_ahead(const struct object *event) {
    return event->event.stands_for && !thread.in_early_callback && status_of(event->handle) > CL_COMPLETE &&
           status_of(event->event.stands_for) == CL_COMPLETE;
}

void events_before_profiling(struct invocation *invocation) {
    const struct object *event = invocation_subject(invocation), *queue = event ? event->event.queue : NULL;
    bool is_hidden = queue && queue->type == OBJECT_QUEUE && queue->queue.hides_profiling;
    if ((is_hidden && !times_unasked(queue)) || (event && is_ahead(event)))
        invocation_answer(invocation, CL_PROFILING_INFO_NOT_AVAILABLE);
    else
        ask_original(invocation);
}

/* Only a command that has ended has times, but some drivers answer sooner. */
void events_profiled(struct invocation *invocation) {
    if (!call_succeeded(&invocation->call))
        return;
    cl_int status = thread.in_early_callback ? CL_RUNNING
                                             : status_of((cl_event)invocation_word(invocation, ROLE_SUBJECT));
    if (status > CL_COMPLETE)
        invocation->call.outputs[OUTPUT_RESULT] = value_number(status);
}
