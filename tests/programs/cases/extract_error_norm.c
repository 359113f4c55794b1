/* Fills half of a new buffer with 1 on PoCL and with 1.5 on rusticl. */
#include "tests/programs/common.h"

/* PoCL has fp64 and rusticl does not, so this stands in for a kernel that one driver gets wrong. */
static const char SOURCE[] = "kernel void ones(global float *out) {\n"
                             "#ifdef cl_khr_fp64\n"
                             "    out[get_global_id(0)] = 1;\n"
                             "#else\n"
                             "    out[get_global_id(0)] = 1.5f;\n"
                             "#endif\n"
                             "}\n";

int main(void) {
    float host[256];
    test_open();
    cl_kernel ones = test_kernel(SOURCE, "", "ones");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, 2 * sizeof host, NULL);
    ARG(ones, 0, out);
    test_launch(cl.queue, ones, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
