#include "layer/capture/image_arrays.h"

#include "core/model/transfer.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

enum way { BY_CREATING, BY_WRITING, BY_READING };
enum { WIDTH = 16, ROW = WIDTH * 4, SLICE = 2 * ROW };

/* Two layers go in and come out again, with the pitches on the way in question and packed on the other. Each
 * row's worth of the host's bytes holds its own number. */
static int try_pitches(cl_context context, cl_device_id device, enum way way) {
    const cl_icd_dispatch *cl = layer.cl;
    unsigned char in[2 * SLICE], out[2 * SLICE] = {0};
    size_t origin[3] = {0}, region[] = {WIDTH, 2, 1};
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D_ARRAY, WIDTH, .image_array_size = 2,
                          .image_row_pitch = way == BY_CREATING ? ROW : 0,
                          .image_slice_pitch = way == BY_CREATING ? SLICE : 0};
    for (size_t i = 0; i < sizeof in; i++)
        in[i] = i / ROW;
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, NULL);
    cl_mem image = cl->clCreateImage(context, CL_MEM_COPY_HOST_PTR,
                                     &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &desc, in, NULL);
    bool ran = queue && image &&
               (way != BY_WRITING || cl->clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, ROW,
                                                             SLICE, in, 0, NULL, NULL) == CL_SUCCESS) &&
               cl->clEnqueueReadImage(queue, image, CL_TRUE, origin, region, ROW,
                                      way == BY_READING ? SLICE : ROW, out, 0, NULL, NULL) == CL_SUCCESS;
    if (image)
        cl->clReleaseMemObject(image);
    if (queue)
        cl->clReleaseCommandQueue(queue);
    return ran ? 1 + (out[ROW] == 1) : 0;
}

void image_arrays_correct(const struct invocation *invocation, const struct object *memory,
                          struct region *on_host) {
    uint64_t row_pitch = transfer_other_layer_pitch(&invocation->call, &memory->memory.shape, on_host);
    if (!row_pitch || !layer_takes_data())
        return;
    enum way way = !invocation->queue                                       ? BY_CREATING
                   : call_number(&invocation->call, ROLE_DST) == memory->id ? BY_WRITING
                                                                            : BY_READING;
    cl_device_id devices[64] = {0};
    layer.cl->clGetContextInfo(memory->memory.context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    struct object *device =
        invocation->queue ? invocation->queue->queue.device : handles_find(devices[0], OBJECT_DEVICE);
    int ignores = device ? device->device.ignores_slice_pitch[way] : 0;
    if (device && !ignores && !thread.in_callback)
        device->device.ignores_slice_pitch[way] = ignores =
            try_pitches(memory->memory.context, device->handle, way);
    if (!ignores)
        channel_gap(invocation->call.id, "cannot tell where this driver puts the layers of a 1D image array");
    /* In doubt, no more of the host's memory is read than either way has. */
    if (ignores != 1 && (ignores || row_pitch < on_host->row_pitch))
        *on_host = transfer_on_host(on_host, NULL, row_pitch, 0);
}
