#include "layer/capture/delayed_reads.h"

#include "layer/capture/command_events.h"
#include "layer/capture/own_callbacks.h"
#include "layer/transport/channel.h"

static void take_and_open(void *permit) {
    pending_reads_settle();
    layer.cl->clSetUserEventStatus(permit, CL_COMPLETE);
    layer.cl->clReleaseEvent(permit);
}

void delayed_reads_hold_back(struct invocation *invocation, const struct pending_read *earlier) {
    const cl_icd_dispatch *cl = layer.cl;
    const struct object *queue = invocation->queue;
    cl_command_queue earlier_queue = NULL;
    cl->clGetEventInfo(earlier->event, CL_EVENT_COMMAND_QUEUE, sizeof earlier_queue, &earlier_queue, NULL);
    /* Otherwise the program may mean this read to end first, and set the earlier one's user event only then.
     */
    bool ends_first = queue && (layer.unset_user_events == 0 ||
                                (earlier_queue == queue->handle && !queue->queue.out_of_order));
    cl_event permit = ends_first ? cl->clCreateUserEvent(queue->queue.context, NULL) : NULL;
    if (permit) {
        cl->clRetainEvent(permit);
        command_events_wait_for(invocation, permit);
        if (own_callbacks_set(earlier->event, take_and_open, permit)) {
            if (earlier_queue != queue->handle)
                cl->clFlush(earlier_queue);
            return;
        }
        take_and_open(permit);
    }
    if (pending_reads_cancel(earlier->data.call, &earlier->region, earlier->base))
        channel_gap(0,
                    "the result of call %llu was not taken: a later read, in no known order, has the same "
                    "host memory",
                    (unsigned long long)earlier->data.call);
}
