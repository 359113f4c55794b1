/* Transfers far larger than a chunk, of a size that no chunk divides. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    const size_t count = (10 << 20) + 48, size = count * sizeof(cl_uint);
    cl_uint *values = test_guarded(size);
    test_fill(values, count, 1);
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, 0, size, NULL);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, size, values, NO_EVENTS));
    test_advance_on(cl.queue, buffer, buffer, count, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, size, values, NO_EVENTS));
    test_expect(values, count, 1, 1);
    test_close();
}
