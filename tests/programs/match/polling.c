/* Two queues that nothing orders but the program, which polls an event in between. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    enum { LARGE = 256 * COUNT, ROUNDS = 8 };
    cl_command_queue queues[] = {cl.queue, MAKE(clCreateCommandQueue, cl.context, cl.device, 0)};
    static cl_uint values[LARGE];
    test_fill(values, LARGE, 1);
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof values, values);
    for (int i = 0; i < ROUNDS; i++) {
        cl_event done;
        test_advance_on(queues[i % 2], buffer, buffer, LARGE, 0, NULL, &done);
        CL(clFlush(queues[i % 2]));
        test_poll(done);
        CL(clReleaseEvent(done));
    }
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof values, values, NO_EVENTS));
    test_expect(values, LARGE, 1, ROUNDS);
    test_close();
}
