/* Uploads and reads back 16 MiB of noise, and exits in good order. */
#include "tests/programs/common.h"

enum { SIZE = 1 << 20 };
static char host[SIZE];

int main(void) {
    test_open();
    cl_mem memory = MAKE(clCreateBuffer, cl.context, 0, SIZE, NULL);
    for (int round = 0; round < 16; round++) {
        test_noise(host, SIZE, round);
        CL(clEnqueueWriteBuffer(cl.queue, memory, CL_TRUE, 0, SIZE, host, NO_EVENTS));
        CL(clEnqueueReadBuffer(cl.queue, memory, CL_TRUE, 0, SIZE, host, NO_EVENTS));
    }
    puts("done");
}
