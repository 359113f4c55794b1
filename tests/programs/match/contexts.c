/* Two contexts on one device, with data passed between them through the host. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_uint values[COUNT];
    cl_mem first = test_input(1);
    test_advance(first, first);
    CL(clEnqueueReadBuffer(cl.queue, first, CL_FALSE, 0, BYTES, values, NO_EVENTS));
    struct test_objects earlier = cl;

    test_open();
    CL(clFinish(earlier.queue));
    cl_mem second = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, BYTES, values);
    test_advance(second, second);
    test_expect_buffer(second, 1, 2);
    test_close();

    cl = earlier;
    test_expect_buffer(first, 1, 1);
    test_close();
}
