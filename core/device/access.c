#include "core/device/access.h"

#include "core/device/describe.h"

#include <stdlib.h>
#include <sys/param.h>

#define AFTER(event) (event) != NULL, (event) ? &(event) : NULL

/* One fill of tens of gigabytes can bring NVIDIA's driver down. */
enum { LONGEST_FILL = 1 << 30 };

static const size_t ORIGIN[3];

cl_command_queue access_new_queue(const cl_icd_dispatch *cl, cl_context context, cl_device_id device) {
    cl_device_id devices[64] = {device};
    if (!device)
        cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    return cl->clCreateCommandQueue(context, devices[0], 0, NULL);
}

static cl_int copy_allocation(const struct access_target *t, void *to, const void *from, size_t size,
                              cl_event after, cl_event *done) {
    if (t->shape->kind == MEMORY_SVM)
        return t->cl->clEnqueueSVMMemcpy(t->queue, CL_FALSE, to, from, size, AFTER(after), done);
    cl_device_id device = NULL;
    t->cl->clGetCommandQueueInfo(t->queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    clEnqueueMemcpyINTEL_fn copy = (clEnqueueMemcpyINTEL_fn)t->cl->clGetExtensionFunctionAddressForPlatform(
        (cl_platform_id)describe_device_number(t->cl, device, CL_DEVICE_PLATFORM), "clEnqueueMemcpyINTEL");
    return copy ? copy(t->queue, CL_FALSE, to, from, size, AFTER(after), done) : CL_INVALID_OPERATION;
}

/* A plain buffer for the packed contents. The driver keeps it, once released, until its commands end. */
static cl_mem staging_for(const struct access_target *t, size_t size, cl_int *status) {
    cl_context context = NULL;
    t->cl->clGetCommandQueueInfo(t->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    return t->cl->clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, status);
}

static cl_int end_staging(const struct access_target *t, cl_mem staging, cl_event step, cl_int status) {
    if (step)
        t->cl->clReleaseEvent(step);
    if (staging)
        t->cl->clReleaseMemObject(staging);
    return status;
}

/* Packs a region into `staging` if there is one, and else into `host`. */
static cl_int pack(const struct access_target *t, const struct region *region, cl_mem staging, void *host,
                   cl_event after, cl_event *done) {
    const cl_icd_dispatch *cl = t->cl;
    const struct memory *shape = t->shape;
    size_t origin[3] = {region->offset}, extent[] = {region->width, region->rows, region->slices};
    size_t slice_pitch = region->slices > 1 ? region->slice_pitch : 0;
    if (shape->kind == MEMORY_IMAGE) {
        origin[0] = region->offset % shape->slice_pitch % shape->row_pitch / shape->pixel_size;
        origin[1] = region->offset % shape->slice_pitch / shape->row_pitch;
        origin[2] = region->offset / shape->slice_pitch;
        extent[0] /= shape->pixel_size;
        return staging ? cl->clEnqueueCopyImageToBuffer(t->queue, t->handle, staging, origin, extent, 0,
                                                        AFTER(after), done)
                       : cl->clEnqueueReadImage(t->queue, t->handle, CL_FALSE, origin, extent, 0, 0, host,
                                                AFTER(after), done);
    }
    if (region_is_linear(region))
        return staging ? cl->clEnqueueCopyBuffer(t->queue, t->handle, staging, region->offset, 0,
                                                 region_size(region), AFTER(after), done)
                       : cl->clEnqueueReadBuffer(t->queue, t->handle, CL_FALSE, region->offset,
                                                 region_size(region), host, AFTER(after), done);
    return staging
               ? cl->clEnqueueCopyBufferRect(t->queue, t->handle, staging, origin, ORIGIN, extent,
                                             region->row_pitch, slice_pitch, 0, 0, AFTER(after), done)
               : cl->clEnqueueReadBufferRect(t->queue, t->handle, CL_FALSE, origin, ORIGIN, extent,
                                             region->row_pitch, slice_pitch, 0, 0, host, AFTER(after), done);
}

cl_int access_read_region(const struct access_target *t, const struct region *region, void *host,
                          cl_event after, cl_event *done) {
    if (memory_is_allocation(t->shape))
        return copy_allocation(t, host, (char *)t->handle + region->offset, region_size(region), after, done);
    if (!(t->shape->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return pack(t, region, NULL, host, after, done);
    cl_int status;
    cl_event step = NULL;
    cl_mem staging = staging_for(t, region_size(region), &status);
    if (staging)
        status = pack(t, region, staging, NULL, after, &step);
    if (status == CL_SUCCESS)
        status = t->cl->clEnqueueReadBuffer(t->queue, staging, CL_FALSE, 0, region_size(region), host,
                                            AFTER(step), done);
    return end_staging(t, staging, step, status);
}

cl_int access_read(const struct access_target *t, void *host, cl_event after, cl_event *done) {
    struct region whole = transfer_whole(t->shape);
    return access_read_region(t, &whole, host, after, done);
}

cl_int access_write(const struct access_target *t, const void *host, cl_event after, cl_event *done) {
    const cl_icd_dispatch *cl = t->cl;
    const struct memory *shape = t->shape;
    bool image = shape->kind == MEMORY_IMAGE;
    if (memory_is_allocation(shape))
        return copy_allocation(t, t->handle, host, shape->size, after, done);
    if (!(shape->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return image ? cl->clEnqueueWriteImage(t->queue, t->handle, CL_FALSE, ORIGIN, shape->extent, 0, 0,
                                               host, AFTER(after), done)
                     : cl->clEnqueueWriteBuffer(t->queue, t->handle, CL_FALSE, 0, shape->size, host,
                                                AFTER(after), done);
    cl_int status;
    cl_event step = NULL;
    cl_mem staging = staging_for(t, access_size(shape), &status);
    if (staging)
        status = cl->clEnqueueWriteBuffer(t->queue, staging, CL_FALSE, 0, access_size(shape), host,
                                          AFTER(after), &step);
    if (status == CL_SUCCESS)
        status = image ? cl->clEnqueueCopyBufferToImage(t->queue, staging, t->handle, 0, ORIGIN,
                                                        shape->extent, AFTER(step), done)
                       : cl->clEnqueueCopyBuffer(t->queue, staging, t->handle, 0, 0, shape->size, AFTER(step),
                                                 done);
    return end_staging(t, staging, step, status);
}

cl_int access_fill(const struct access_target *t, uint8_t byte) {
    uint64_t size = access_size(t->shape);
    cl_event done = NULL;
    cl_int status = CL_SUCCESS;
    char *bytes = NULL;
    if (t->shape->kind == MEMORY_BUFFER) {
        uint8_t pattern[16];
        memset(pattern, byte, sizeof pattern);
        for (uint64_t at = 0; at < size && status == CL_SUCCESS; at += LONGEST_FILL)
            status = t->cl->clEnqueueFillBuffer(t->queue, t->handle, pattern, size % 16 ? 1 : 16, at,
                                                MIN(size - at, LONGEST_FILL), 0, NULL, NULL);
    } else {
        bytes = malloc(size);
        status = bytes ? access_write(t, memset(bytes, byte, size), NULL, &done) : CL_OUT_OF_HOST_MEMORY;
    }
    cl_int finished = t->cl->clFinish(t->queue);
    free(bytes);
    return end_staging(t, NULL, done, status ? status : finished);
}
