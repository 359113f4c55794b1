/* Takes a constant from a header in an -I folder, if __has_include finds it. */
#include "tests/programs/common.h"

static const char SOURCE[] = "#if __has_include(\"cfg.h\")\n#include \"cfg.h\"\n#else\n#define K 1\n#endif\n"
                             "kernel void one(global int *v) { v[0] = K; }\n";

int main(void) {
    int host;
    test_open();
    cl_kernel one = test_kernel(SOURCE, "-I inc", "one");
    cl_mem v = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(one, 0, v);
    test_launch(cl.queue, one, 1, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof host, &host, NO_EVENTS));
}
