/* A kernel that samples one image and writes another, with the creators of OpenCL 1.0. */
#include "tests/programs/images.h"

static const char source[] =
    "kernel void shade(read_only image3d_t in, write_only image2d_t out, sampler_t s) {\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    uint4 pixel = read_imageui(in, s, (int4)(at.x, at.y % 8, at.y / 8, 0));\n"
    "    uint value = STEP(as_uint(convert_uchar4(pixel)), at.y * 64 + at.x);\n"
    "    write_imageui(out, at, convert_uint4(as_uchar4(value)));\n"
    "}\n";

int main(void) {
    test_open();
    test_require_images();
    const size_t region[3] = {64, 16, 1};
    cl_uint values[COUNT];
    test_fill(values, COUNT, 1);
    cl_mem in = MAKE(clCreateImage3D, cl.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &image_format, 64,
                     8, 2, 0, 0, values);
    cl_mem out = MAKE(clCreateImage2D, cl.context, CL_MEM_WRITE_ONLY, &image_format, 64, 16, 0, NULL);
    cl_sampler sampler =
        MAKE(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    CL(clRetainSampler(sampler));
    CL(clReleaseSampler(sampler));
    CHECK(INFO(cl_filter_mode, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE) == CL_FILTER_NEAREST);
    CHECK(INFO(size_t, clGetImageInfo, in, CL_IMAGE_DEPTH) == 2);
    cl_uint formats;
    CL(clGetSupportedImageFormats(cl.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &formats));
    printf("%u formats\n", formats);

    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), "shade");
    test_set_buffers(kernel, in, out);
    CL(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, region, NULL, NO_EVENTS));
    CL(clEnqueueReadImage(cl.queue, out, CL_TRUE, image_origin, region, 0, 0, values, NO_EVENTS));
    test_expect(values, COUNT, 1, 1);
    CL(clReleaseSampler(sampler));
    test_close();
}
