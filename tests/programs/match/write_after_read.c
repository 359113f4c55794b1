/* A non-blocking write whose source an earlier non-blocking read has yet to fill. */
#include "tests/programs/common.h"

static void relay(cl_command_queue writer, cl_uint seed) {
    cl_uint staging[COUNT] = {0};
    cl_mem a = test_input(seed), b = test_buffer(0);
    cl_event gate = MAKE(clCreateUserEvent, cl.context), read;
    test_advance_on(cl.queue, a, a, COUNT, 1, &gate, NULL);
    CL(clEnqueueReadBuffer(cl.queue, a, CL_FALSE, 0, BYTES, staging, 0, NULL, &read));
    CL(clFlush(cl.queue));
    cl_uint waits = writer != cl.queue;
    CL(clEnqueueWriteBuffer(writer, b, CL_FALSE, 0, BYTES, staging, waits, waits ? &read : NULL, NULL));
    test_advance_on(writer, b, b, COUNT, NO_EVENTS);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(writer));
    test_expect_buffer(b, seed, 2);
}

int main(void) {
    test_open();
    test_require(test_writes_read_late(), "writes that read their source when they run");
    relay(cl.queue, 1);
    relay(MAKE(clCreateCommandQueue, cl.context, cl.device, 0), 2);
    test_close();
}
