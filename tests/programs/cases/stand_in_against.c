/* Gives 1 on PoCL and 2 on rusticl, which stands for a driver that gets it wrong. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void pick(global int *out) {\n"
                             "#ifdef cl_khr_fp64\n    out[0] = 1;\n#else\n    out[0] = 2;\n#endif\n"
                             "}\n";

int main(void) {
    int host;
    test_open();
    cl_kernel pick = test_kernel(SOURCE, "", "pick");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(pick, 0, out);
    test_launch(cl.queue, pick, 1, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, &host, NO_EVENTS));
    printf("%d\n", host);
}
