/* Three times reads a buffer into one host array, and scales that array in place. */
#include "tests/programs/common.h"

int main(int argc, char **argv) {
    (void)argv;
    static int host[1024];
    test_open();
    cl_kernel ones = test_kernel("kernel void ones(global int *v) { v[get_global_id(0)] = 1; }", "", "ones");
    cl_mem v = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(ones, 0, v);
    for (int round = 0; round < 3; round++) {
        test_launch(cl.queue, ones, 1024, NO_EVENTS);
        if (!round || argc == 1)
            CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
        for (int i = 0; i < 1024; i++)
            host[i] *= 2;
        printf("%d\n", host[0]);
    }
}
