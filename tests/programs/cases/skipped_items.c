/* Fills a new buffer. With -DSKIP, which stands for a broken build of the same driver, only item 0 writes. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void count(global int *out) {\n"
                             "#ifdef SKIP\n"
                             "    if (get_global_id(0)) return;\n"
                             "#endif\n"
                             "    out[get_global_id(0)] = get_global_id(0) + 1;\n"
                             "}\n";

int main(void) {
    static int host[1024];
    test_open();
    cl_kernel count = test_kernel(SOURCE, "", "count");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(count, 0, out);
    test_launch(cl.queue, count, 1024, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    printf("%d\n", host[1023]);
}
