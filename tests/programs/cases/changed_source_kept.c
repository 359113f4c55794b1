/* Runs a kernel that multiplies by FACTOR, which an edit or a build option can change. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "#ifndef FACTOR\n"
    "#define FACTOR 2\n"
    "#endif\n"
    "kernel void scale(global int *out) { out[get_global_id(0)] = FACTOR * get_global_id(0); }\n";

int main(void) {
    int host[256];
    test_open();
    cl_kernel scale = test_kernel(SOURCE, "", "scale");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(scale, 0, out);
    test_launch(cl.queue, scale, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
