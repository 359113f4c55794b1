/* Sub-buffers alias their parent, and keep it alive. */
#include "tests/programs/common.h"

static cl_mem half_of(cl_mem parent, size_t origin) {
    return MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                &(cl_buffer_region){origin, HALF});
}

int main(void) {
    test_open();
    cl_mem parent = test_input(1), low = half_of(parent, 0), high = half_of(parent, HALF);
    test_advance_on(cl.queue, low, low, COUNT / 2, NO_EVENTS);
    test_advance_on(cl.queue, high, high, COUNT / 2, NO_EVENTS);
    test_expect_buffer(parent, 1, 1);

    cl_uint values[COUNT];
    test_fill(values, COUNT, 2);
    CL(clEnqueueWriteBuffer(cl.queue, low, CL_TRUE, 0, HALF, values, NO_EVENTS));
    CL(clEnqueueWriteBuffer(cl.queue, parent, CL_TRUE, HALF, HALF, values + COUNT / 2, NO_EVENTS));
    test_advance(parent, parent);
    CL(clReleaseMemObject(parent));
    CL(clEnqueueReadBuffer(cl.queue, low, CL_TRUE, 0, HALF, values, NO_EVENTS));
    CL(clEnqueueReadBuffer(cl.queue, high, CL_TRUE, 0, HALF, values + COUNT / 2, NO_EVENTS));
    test_expect(values, COUNT, 2, 1);
    CL(clReleaseMemObject(low));
    CL(clReleaseMemObject(high));
    test_close();
}
