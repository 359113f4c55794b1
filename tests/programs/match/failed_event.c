/* A read behind a user event that fails never happens, and its target may be gone. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_try(1);
    cl_mem buffer = test_input(2);
    void *target = test_guarded(BYTES);
    cl_event gate = MAKE(clCreateUserEvent, cl.context), read;
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, target, 1, &gate, &read));
    CL(clSetUserEventStatus(gate, -1));
    test_show("wait", clWaitForEvents(1, &read));
    test_revoke(target, BYTES);
}
