/* chain LAUNCH ELEMENT: 50 launches feed each other. With -DFAULT, that launch gets that element wrong. */
#include "tests/programs/common.h"

enum { LAUNCHES = 50 };

static const char source[] = "kernel void relay(global const uint *in, global uint *out, uint planted) {\n"
                             "    uint i = get_global_id(0);\n"
                             "    out[i] = STEP(in[i], i == planted ? 5 : 0);\n"
                             "}\n";

int main(int argc, char **argv) {
    CHECK(argc == 3);
    test_open();
    cl_uint faulty = strtoul(argv[1], NULL, 10), element = strtoul(argv[2], NULL, 10);
    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), "relay");
    cl_mem buffers[] = {test_input(1), test_input(2)};
    for (cl_uint launch = 0; launch < LAUNCHES; launch++) {
        cl_uint planted = launch == faulty ? element : COUNT;
        test_set_buffers(kernel, buffers[launch % 2], buffers[(launch + 1) % 2]);
        CL(clSetKernelArg(kernel, 2, sizeof planted, &planted));
        test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    }
    test_expect_buffer(buffers[LAUNCHES % 2], 1, LAUNCHES);
    test_close();
}
