/* Adds to a buffer that nothing has written, which the edit below puts right. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void total(global int *sum) {\n"
                             "    sum[get_global_id(0)] += get_global_id(0) + 1;\n"
                             "}\n";

int main(void) {
    int host[256];
    test_open();
    cl_kernel total = test_kernel(SOURCE, "", "total");
    cl_mem sum = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(total, 0, sum);
    test_launch(cl.queue, total, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, sum, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
