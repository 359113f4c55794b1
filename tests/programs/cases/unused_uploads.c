/* Four uploads of noise, each with its own words in it. Nothing can see the first two. */
#include "tests/programs/common.h"

static void upload(cl_mem buffer, const char *words) {
    static cl_ulong seed;
    char bytes[BYTES];
    test_noise(bytes, BYTES, ++seed);
    memcpy(bytes + HALF, words, strlen(words) + 1);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, bytes, NO_EVENTS));
}

int main(void) {
    test_open();
    cl_mem in = test_buffer(0), other = test_buffer(0), out = test_buffer(0);
    cl_uint values[COUNT] = {0};
    upload(test_buffer(0), "never given");
    upload(in, "wholly covered");
    upload(in, "half covered");
    CL(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, HALF, values, NO_EVENTS));
    test_advance(in, out);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    upload(other, "copied on");
    CL(clEnqueueCopyBuffer(cl.queue, other, in, 0, 0, BYTES, NO_EVENTS));
    test_advance(in, out);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_close();
}
