/* Launches kernels of one name from two programs, once and twice, and maps the output for writing only. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_mem in = test_input(1), out = test_buffer(0);
    cl_kernel kernels[] = {test_advance_kernel(),
                           MAKE(clCreateKernel, test_build(TEST_ADVANCE, "-DSECOND"), "advance")};
    void *mapped = MAKE(clEnqueueMapBuffer, cl.queue, out, CL_TRUE, CL_MAP_WRITE, 0, BYTES, NO_EVENTS);
    test_fill(mapped, COUNT, 2);
    CL(clEnqueueUnmapMemObject(cl.queue, out, mapped, NO_EVENTS));
    for (int i = 0; i < 3; i++) {
        test_set_buffers(kernels[i > 0], in, out);
        test_launch(cl.queue, kernels[i > 0], COUNT, NO_EVENTS);
    }
    test_expect_buffer(out, 1, 1);
}
