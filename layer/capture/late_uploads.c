#include "layer/capture/late_uploads.h"

#include <stdlib.h>

#include "core/device/access.h"
#include "layer/capture/pending_reads.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

/* The program's reference to the upload's event becomes ours, and ours to the read's becomes the program's.
 */
static bool hand_over(const struct invocation *invocation, cl_event read) {
    struct object *event =
        call_has(&invocation->call, ROLE_EVENT) ? handles_add(read, OBJECT_EVENT, invocation->call.id) : NULL;
    if (!event)
        return false;
    event->event.queue = invocation->queue;
    event->event.stands_for = invocation->event;
    *(cl_event *)invocation_pointer(invocation, ROLE_EVENT) = read;
    return true;
}

void late_uploads_take(struct invocation *invocation, struct data data, const struct object *memory,
                       const struct region *region) {
    char *copy = invocation->queue && invocation->event ? malloc(region_size(region)) : NULL;
    cl_event done = NULL;
    if (!copy || access_read_region(&(struct access_target){layer.cl, invocation->queue->handle,
                                                            &memory->memory.shape, memory->handle},
                                    region, copy, invocation->event, &done) != CL_SUCCESS) {
        channel_gap(data.call,
                    "its bytes could not be taken while other commands were using the same host memory");
        free(copy);
        return;
    }
    bool is_programs = hand_over(invocation, done);
    pending_reads_add(invocation, &(struct pending_read){done, data, region_linear(0, 0, region_size(region)),
                                                         copy, .private = true});
    /* The program has just waited for all that the read does. */
    if (invocation_word(invocation, ROLE_BLOCKING) && !layer.unset_user_events) {
        layer.cl->clWaitForEvents(1, &done);
        pending_reads_settle();
    }
    if (!is_programs)
        layer.cl->clReleaseEvent(done);
}
