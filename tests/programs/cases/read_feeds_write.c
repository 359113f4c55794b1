/* Enqueues a read behind a user event, then a write from the same host memory, on one in-order queue. */
#include "tests/programs/common.h"

enum { SIZE = 1 << 16 };
static char first[SIZE], middle[SIZE], last[SIZE];

int main(void) {
    test_noise(first, SIZE, 1);
    test_open();
    cl_mem from = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, SIZE, first),
           to = MAKE(clCreateBuffer, cl.context, 0, SIZE, NULL);
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    CL(clEnqueueReadBuffer(cl.queue, from, CL_FALSE, 0, SIZE, middle, 1, &gate, NULL));
    CL(clEnqueueWriteBuffer(cl.queue, to, CL_FALSE, 0, SIZE, middle, NO_EVENTS));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clEnqueueReadBuffer(cl.queue, to, CL_TRUE, 0, SIZE, last, NO_EVENTS));
    return memcmp(first, last, SIZE) != 0;
}
