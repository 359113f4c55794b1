/* Non-blocking reads that land on the same host memory, with no wait between them. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_uint values[COUNT];
    cl_mem buffer = test_input(1);
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    CL(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, NULL));
    for (int i = 0; i < 4; i++) {
        test_advance(buffer, buffer);
        CL(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, values, NO_EVENTS));
    }
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(cl.queue));
    test_expect(values, COUNT, 1, 4);
    test_close();
}
