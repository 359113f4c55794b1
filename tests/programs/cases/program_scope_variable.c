/* Launches a kernel three times, each of which raises a program-scope counter and stores it. */
#include "tests/programs/common.h"

static const char SOURCE[] = "global int counter = 0;\n"
                             "kernel void next(global int *out) { out[0] = ++counter; }\n";

int main(void) {
    int host = 0;
    test_open();
    cl_kernel next = test_kernel(SOURCE, "-cl-std=CL2.0", "next");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(next, 0, out);
    for (int round = 0; round < 3; round++) {
        test_launch(cl.queue, next, 1, NO_EVENTS);
        CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, &host, NO_EVENTS));
    }
    return host != 3;
}
