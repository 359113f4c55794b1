#include "layer/shadow.h"

#include "layer/channel.h"
#include "layer/commands.h"
#include "layer/pending.h"

#include <stdlib.h>

static cl_int enqueue_copy(struct invocation *invocation, const struct region *region, const char *base,
                           void *to, cl_event *done) {
    const cl_icd_dispatch *cl = layer.cl;
    cl_command_queue queue = invocation->queue->handle;
    cl_uint count = *invocation_wait_count(invocation);
    const cl_event *after = invocation_pointer(invocation, ROLE_WAIT_LIST);
    size_t size = region_size(region);
    cl_int status;
    cl_event filled = NULL;
    cl_mem staging =
        cl->clCreateBuffer(invocation->queue->queue.context, CL_MEM_READ_WRITE, size, NULL, &status);
    if (!staging)
        return status;
    if (region_is_linear(region))
        status = cl->clEnqueueWriteBuffer(queue, staging, CL_FALSE, 0, size, base + region->offset, count,
                                          after, &filled);
    else
        status = cl->clEnqueueWriteBufferRect(queue, staging, CL_FALSE, (size_t[3]){0}, (size_t[3]){0},
                                              (size_t[]){region->width, region->rows, region->slices}, 0, 0,
                                              region->row_pitch, region->slices > 1 ? region->slice_pitch : 0,
                                              base + region->offset, count, after, &filled);
    if (status == CL_SUCCESS) {
        status = cl->clEnqueueReadBuffer(queue, staging, CL_FALSE, 0, size, to, 1, &filled, done);
        cl->clReleaseEvent(filled);
    }
    cl->clReleaseMemObject(staging);
    return status;
}

void shadow_take(struct invocation *invocation, struct data data, const struct region *region,
                 const void *base) {
    cl_event done = NULL;
    char *copy = invocation->queue ? malloc(region_size(region)) : NULL;
    cl_int status = copy ? enqueue_copy(invocation, region, base, copy, &done) : CL_OUT_OF_HOST_MEMORY;
    if (status != CL_SUCCESS) {
        /* With a bad wait list the program's own call fails too. */
        if (status != CL_INVALID_EVENT_WAIT_LIST && status != CL_INVALID_CONTEXT)
            channel_gap(data.call,
                        "its bytes could not be taken while other commands were using the same host memory");
        free(copy);
        return;
    }
    pending_add(invocation,
                &(struct pending){done, data, region_linear(0, 0, region_size(region)), copy, true, NULL});
    commands_wait_for(invocation, done);
}
