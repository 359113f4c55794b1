/* Probes with a clCreateImage that fails everywhere, then runs a kernel that -DSKEW=1 makes wrong. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "#ifndef SKEW\n"
    "#define SKEW 0\n"
    "#endif\n"
    "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0) + SKEW; }\n";

int main(void) {
    int host[256];
    cl_int err;
    test_open();
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1000000, .image_height = 16};
    clCreateImage(cl.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &desc, NULL, &err);
    printf("probe: %d\n", err);
    cl_kernel count = test_kernel(SOURCE, "", "count");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(count, 0, out);
    test_launch(cl.queue, count, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
