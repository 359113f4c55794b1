#include "layer/gate.h"

#include "layer/channel.h"
#include "layer/commands.h"

static void CL_CALLBACK take_and_open(cl_event earlier, cl_int status, void *gate) {
    (void)earlier, (void)status;
    bool was_inside = thread.inside;
    thread.inside = true;
    if (!thread.record.data)
        layer_adopt_thread();
    pending_settle();
    layer.cl->clSetUserEventStatus(gate, CL_COMPLETE);
    layer.cl->clReleaseEvent(gate);
    thread.inside = was_inside;
}

void gate_until_taken(struct invocation *invocation, const struct pending *earlier) {
    const cl_icd_dispatch *cl = layer.cl;
    const struct object *queue = invocation->queue;
    cl_command_queue earlier_queue = NULL;
    cl->clGetEventInfo(earlier->event, CL_EVENT_COMMAND_QUEUE, sizeof earlier_queue, &earlier_queue, NULL);
    /* Otherwise the program may mean this read to end first, and set the earlier one's user event only then.
     */
    bool ends_first = queue && (layer.unset_user_events == 0 ||
                                (earlier_queue == queue->handle && !queue->queue.out_of_order));
    cl_event gate = ends_first ? cl->clCreateUserEvent(queue->queue.context, NULL) : NULL;
    if (gate) {
        cl->clRetainEvent(gate);
        commands_wait_for(invocation, gate);
        if (cl->clSetEventCallback(earlier->event, CL_COMPLETE, take_and_open, gate) == CL_SUCCESS) {
            if (earlier_queue != queue->handle)
                cl->clFlush(earlier_queue);
            return;
        }
        take_and_open(NULL, CL_COMPLETE, gate);
    }
    if (pending_cancel(earlier->data.call, &earlier->region, earlier->base))
        channel_gap(0,
                    "the result of call %llu was not taken: a later read, in no known order, has the same "
                    "host memory",
                    (unsigned long long)earlier->data.call);
}
