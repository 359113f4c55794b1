/* Sets callbacks for every status on a gated 1 MiB write and on the read that follows it. */
#include "tests/programs/common.h"

enum { SIZE = 1 << 20 };
static char in[SIZE], out[SIZE];

static void CL_CALLBACK notice(cl_event event, cl_int status, void *data) {
    (void)event, (void)status, (void)data;
}

int main(void) {
    test_open();
    test_noise(in, SIZE, 1);
    cl_mem memory = MAKE(clCreateBuffer, cl.context, CL_MEM_READ_WRITE, SIZE, NULL);
    cl_event events[2], gate = MAKE(clCreateUserEvent, cl.context);
    CL(clEnqueueWriteBuffer(cl.queue, memory, CL_FALSE, 0, SIZE, in, 1, &gate, &events[0]));
    CL(clEnqueueReadBuffer(cl.queue, memory, CL_FALSE, 0, SIZE, out, 0, NULL, &events[1]));
    for (int i = 0; i < 2; i++)
        for (cl_int status = CL_SUBMITTED; status >= CL_COMPLETE; status--)
            CL(clSetEventCallback(events[i], status, notice, NULL));
    alarm(5); /* ends a deadlock */
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clWaitForEvents(2, events));
    return memcmp(in, out, SIZE) != 0;
}
