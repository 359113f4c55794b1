#include "layer/capture/snapshots.h"

#include "core/device/access.h"
#include "layer/capture/pending_reads.h"
#include "layer/transport/channel.h"

#include <stdlib.h>

void snapshots_take(const struct invocation *invocation, const struct object *memory, uint64_t index) {
    const struct memory *shape = &memory->memory.shape;
    struct access_target target = {layer.cl, invocation->queue->handle, shape, memory->handle};
    uint64_t size = access_size(shape);
    if (!size)
        return;
    char *copy = malloc(size);
    cl_event done;
    if (!copy || access_read(&target, copy, invocation->event, &done) != CL_SUCCESS) {
        channel_gap(invocation->call.id, "no snapshot could be taken of %s",
                    memory_name(shape->kind, shape->id).text);
        free(copy);
        return;
    }
    struct data data = {
        .call = invocation->call.id, .role = DATA_SNAPSHOT, .index = index, .memory = memory->id};
    pending_reads_add(invocation,
                      &(struct pending_read){done, data, region_linear(0, 0, size), copy, .private = true});
    if (layer.unset_user_events == 0 && !thread.in_callback && !(shape->flags & CL_MEM_SVM_ATOMICS)) {
        layer.cl->clWaitForEvents(1, &done);
        pending_reads_settle();
    }
    layer.cl->clReleaseEvent(done);
}
