/* Saves a result on the host, releases its buffer and context, and later uploads it in a new context. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void add(global int *v) { v[get_global_id(0)] += get_global_id(0); }";

int main(void) {
    static int host[1024];
    for (int stage = 0; stage < 2; stage++) {
        test_open();
        cl_kernel add = test_kernel(SOURCE, "", "add");
        cl_mem v = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof host, host);
        ARG(add, 0, v);
        test_launch(cl.queue, add, 1024, NO_EVENTS);
        CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
        CL(clReleaseKernel(add));
        CL(clReleaseMemObject(v));
        CL(clReleaseCommandQueue(cl.queue));
        CL(clReleaseContext(cl.context));
    }
}
