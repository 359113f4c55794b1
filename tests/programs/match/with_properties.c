/* The creators of OpenCL 2.0 and 3.0 that take property lists. */
#include "tests/programs/images.h"

int main(void) {
    test_open();
    test_require_version(30);
    test_require_images();
    const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_sampler_properties sampling[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0};
    const struct image_kind *kind = &image_kinds[3];
    cl_uint values[COUNT];
    test_fill(values, COUNT, 1);
    cl.queue = MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, profiling);
    CL(clReleaseSampler(MAKE(clCreateSamplerWithProperties, cl.context, sampling)));
    cl_mem buffer = MAKE(clCreateBufferWithProperties, cl.context, (cl_mem_properties[]){0},
                         CL_MEM_COPY_HOST_PTR, BYTES, values);
    cl_mem image = MAKE(clCreateImageWithProperties, cl.context, NULL,
                        CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &image_format, &kind->description, values);

    test_advance(buffer, buffer);
    test_expect_buffer(buffer, 1, 1);
    image_advance(kind, image);
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, image_origin, kind->region, 0, 0, values, NO_EVENTS));
    test_expect(values, COUNT, 1, 1);
    test_close();
}
