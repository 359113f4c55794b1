/* Ends with two unordered reads into the same host memory, which leave a gap that belongs to no call. */
#include "tests/programs/common.h"

enum { SIZE = 1 << 20 };
static char host[SIZE];

int main(void) {
    test_open();
    cl_command_queue second = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_kernel bump =
        test_kernel("kernel void bump(global int *data) { data[get_global_id(0)]++; }", "", "bump");
    cl_mem data = MAKE(clCreateBuffer, cl.context, 0, SIZE, NULL);
    ARG(bump, 0, data);
    for (int round = 0; round < 8; round++) {
        test_noise(host, SIZE, round);
        CL(clEnqueueWriteBuffer(cl.queue, data, CL_TRUE, 0, SIZE, host, NO_EVENTS));
        test_launch(cl.queue, bump, 256, NO_EVENTS);
        CL(clEnqueueReadBuffer(cl.queue, data, CL_TRUE, 0, SIZE, host, NO_EVENTS));
    }
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    CL(clEnqueueReadBuffer(cl.queue, data, CL_FALSE, 0, SIZE, host, 1, &gate, NULL));
    CL(clEnqueueReadBuffer(second, data, CL_FALSE, 0, SIZE, host, NO_EVENTS));
    CL(clFinish(second));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(cl.queue));
}
