/* Keeps an index in the w lane of a float4 with as_float, negative with an argument. -DSKEW=7 makes each
 * wrong. */
#include "tests/programs/common.h"

static const char SOURCE[] = "#ifndef SKEW\n#define SKEW 0\n#endif\n"
                             "kernel void tag(global float4 *hit, int sign) {\n"
                             "    int i = get_global_id(0);\n"
                             "    hit[i] = (float4)(0, 0, 0, as_float(sign * (1 + i + SKEW)));\n"
                             "}\n";

int main(int argc, char **argv) {
    (void)argv;
    static cl_int4 host[1024];
    cl_int sign = argc > 1 ? -1 : 1;
    test_open();
    cl_kernel tag = test_kernel(SOURCE, "", "tag");
    cl_mem hit = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(tag, 0, hit);
    ARG(tag, 1, sign);
    test_launch(cl.queue, tag, 1024, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, hit, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    printf("%d\n", host[5].s[3]);
}
