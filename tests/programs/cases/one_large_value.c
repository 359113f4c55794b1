/* Writes one energy near 1e6 and 4095 values from 1 to 8. -DFAULT moves the energy by 1 ULP and zeroes a
 * value in two. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void step1(global float *v) {\n"
                             "    int i = get_global_id(0);\n"
                             "    v[i] = i ? 1 + i % 8 : 1e6f;\n"
                             "#ifdef FAULT\n"
                             "    if (!i) v[i] = 1000000.0625f;\n"
                             "    if (i % 2) v[i] = 0;\n"
                             "#endif\n"
                             "}\n";

int main(void) {
    static float host[4096];
    test_open();
    cl_kernel step = test_kernel(SOURCE, "", "step1");
    cl_mem v = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(step, 0, v);
    test_launch(cl.queue, step, 4096, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
