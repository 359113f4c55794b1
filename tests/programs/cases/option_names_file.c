/* Builds with the options in OPTIONS, which name a file. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void one(global int *v) { v[0] = K; }";

int main(void) {
    int host;
    test_open();
    cl_kernel one = test_kernel(SOURCE, getenv("OPTIONS"), "one");
    cl_mem v = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(one, 0, v);
    test_launch(cl.queue, one, 1, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof host, &host, NO_EVENTS));
}
