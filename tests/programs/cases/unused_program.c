/* Builds a program of which it launches nothing, and which -DBROKEN breaks. */
#include "tests/programs/common.h"

int main(void) {
    cl_int host = 0;
    test_open();
    cl_kernel unused =
        test_kernel("#ifdef BROKEN\n#error broken\n#endif\nkernel void idle(global int *a) {}", "", "idle");
    cl_kernel used = test_kernel("kernel void one(global int *a) { *a = 1; }", "", "one");
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(unused, 0, buffer);
    ARG(used, 0, buffer);
    test_launch(cl.queue, used, 1, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof host, &host, NO_EVENTS));
    CL(clReleaseKernel(unused));
}
