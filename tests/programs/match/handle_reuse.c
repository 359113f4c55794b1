/* Threads create and release objects at once, so that the driver hands out the same addresses again. */
#include "tests/programs/common.h"

enum { THREADS = 4, ROUNDS = 100 };

static void churn(size_t index) {
    cl_command_queue queue = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        cl_uint seed = index * ROUNDS + round, before[16], after[16];
        test_fill(before, LENGTH(before), seed);
        cl_mem buffer = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof before, before);
        cl_event done;
        test_advance_on(queue, buffer, buffer, LENGTH(before), 0, NULL, &done);
        CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof after, after, 1, &done, NULL));
        CL(clReleaseEvent(done));
        CL(clReleaseMemObject(buffer));
        for (size_t i = 0; i < LENGTH(before); i++)
            CHECK(after[i] == test_step(before[i]));
    }
    CL(clReleaseCommandQueue(queue));
}

int main(void) {
    test_open();
    test_try(1);
    test_threads(THREADS, churn);
    test_close();
}
