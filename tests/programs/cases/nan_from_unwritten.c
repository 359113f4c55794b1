/* Computes out = 0 * out + x on a new buffer, which is wrong only where that held a NaN or an infinity. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void axpby(global const float *x, float beta, global float *out) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    out[i] = beta * out[i] + x[i];\n"
                             "}\n";

int main(void) {
    static float host[256], beta = 0;
    for (int i = 0; i < 256; i++)
        host[i] = i + 1;
    test_open();
    cl_kernel axpby = test_kernel(SOURCE, "", "axpby");
    cl_mem x = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof host, host),
           out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(axpby, 0, x);
    ARG(axpby, 1, beta);
    ARG(axpby, 2, out);
    test_launch(cl.queue, axpby, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
