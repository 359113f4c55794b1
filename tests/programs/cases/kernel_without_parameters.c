/* Builds a program that has a kernel with no parameters beside the one that it runs. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "kernel void idle(void) {}\n"
    "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }\n";

int main(void) {
    int host[256];
    test_open();
    cl_kernel count = test_kernel(SOURCE, "", "count");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(count, 0, out);
    test_launch(cl.queue, count, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    return host[255] != 255;
}
