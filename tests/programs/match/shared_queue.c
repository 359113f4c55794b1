/* Threads that launch and read on one in-order queue at once. What each read returns depends on which call
 * reaches the driver first; the last one does not. */
#include "tests/programs/common.h"

enum { THREADS = 4, ROUNDS = 12 };

static cl_mem buffer;
static cl_kernel kernel;

static void work(size_t thread) {
    cl_uint seen[COUNT];
    for (size_t round = 0; round < ROUNDS; round++) {
        test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
        CL(clEnqueueReadBuffer(cl.queue, buffer, (thread + round) % 2, 0, BYTES, seen, NO_EVENTS));
        CL(clFinish(cl.queue));
    }
}

int main(void) {
    test_open();
    buffer = test_input(1);
    kernel = test_advance_kernel();
    test_set_buffers(kernel, buffer, buffer);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    test_threads(THREADS, work);
    test_expect_buffer(buffer, 1, 1 + THREADS * ROUNDS);
    test_close();
}
