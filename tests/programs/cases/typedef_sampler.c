/* Passes a sampler to a parameter whose type is a typedef of sampler_t, which PoCL 3 cannot run. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    TEST_PRELUDE "typedef sampler_t smp;\n"
                 "kernel void look(read_only image2d_t image, smp sampler, global uint *out) {\n"
                 "    int i = get_global_id(0);\n"
                 "    out[i] = STEP((uint)read_imagef(image, sampler, (int2)(i, 0)).x, i);\n"
                 "}\n";

int main(void) {
    float pixels[64];
    cl_uint host[16];
    for (int i = 0; i < 64; i++)
        pixels[i] = (float)i;
    test_open();
    cl_kernel look = test_kernel(SOURCE, "", "look");
    cl_mem image = MAKE(clCreateImage2D, cl.context, CL_MEM_COPY_HOST_PTR,
                        &(cl_image_format){CL_RGBA, CL_FLOAT}, 16, 1, 0, pixels);
    cl_sampler sampler = MAKE(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(look, 0, image);
    ARG(look, 1, sampler);
    ARG(look, 2, out);
    test_launch(cl.queue, look, 16, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    CHECK(host[3] == test_step(12));
}
