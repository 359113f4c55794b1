/* Makes an output buffer in host memory that last held a password, as memory from malloc may, and writes and
 * reads only its start. A buffer of the driver's own that is partly written through a map can hold the same.
 */
#include "tests/programs/common.h"

int main(void) {
    enum { SIZE = 32768 };
    static int head[16];
    char *host = aligned_alloc(4096, SIZE);
    for (int i = 0; i < SIZE; i++)
        host[i] = "password=hunter2"[i % 16];
    test_open();
    cl_kernel count = test_kernel(
        "kernel void count(global int *v) { v[get_global_id(0)] = get_global_id(0); }", "", "count");
    cl_mem v = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, SIZE, host);
    ARG(count, 0, v);
    test_launch(cl.queue, count, 16, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof head, head, NO_EVENTS));
}
