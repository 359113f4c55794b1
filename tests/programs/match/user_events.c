/* Commands wait behind a user event that the same thread sets later: a wait put in would never end. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_command_queue free_queue = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_mem held = test_buffer(0), other = test_input(2);
    cl_uint source[COUNT], target[COUNT];
    test_fill(source, COUNT, 1);
    cl_event gate = MAKE(clCreateUserEvent, cl.context), mapped;
    CL(clEnqueueWriteBuffer(cl.queue, held, CL_FALSE, 0, BYTES, source, 1, &gate, NULL));
    test_advance(held, held);
    CL(clEnqueueReadBuffer(cl.queue, held, CL_FALSE, 0, BYTES, target, NO_EVENTS));
    cl_uint *view =
        MAKE(clEnqueueMapBuffer, cl.queue, held, CL_FALSE, CL_MAP_READ, 0, BYTES, 0, NULL, &mapped);
    CL(clFlush(cl.queue));

    test_advance_on(free_queue, other, other, COUNT, NO_EVENTS);
    CL(clFinish(free_queue));
    CHECK(INFO(cl_int, clGetEventInfo, mapped, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);

    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clWaitForEvents(1, &mapped));
    test_expect(target, COUNT, 1, 1);
    test_expect(view, COUNT, 1, 1);
    CL(clEnqueueUnmapMemObject(cl.queue, held, view, NO_EVENTS));
    test_expect_buffer(other, 2, 1);
    test_close();
}
