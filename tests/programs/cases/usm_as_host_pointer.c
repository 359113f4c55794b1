/* Passes USM allocations as the host pointers of clEnqueueWriteBuffer and clEnqueueReadBuffer. */
#include "tests/programs/common.h"

int main(int argc, char **argv) {
    static int in[4096], out[4096];
    const char *kind = argc > 1 ? argv[1] : "device";
    cl_int err;
    test_open();
    EXTENSION(clHostMemAllocINTEL);
    EXTENSION(clSharedMemAllocINTEL);
    EXTENSION(clDeviceMemAllocINTEL);
    EXTENSION(clEnqueueMemcpyINTEL);
    void *usm[2];
    for (int i = 0; i < 2; i++) {
        usm[i] = !strcmp(kind, "host") ? clHostMemAllocINTEL(cl.context, NULL, sizeof in, 0, &err)
                 : !strcmp(kind, "shared")
                     ? clSharedMemAllocINTEL(cl.context, cl.device, NULL, sizeof in, 0, &err)
                     : clDeviceMemAllocINTEL(cl.context, cl.device, NULL, sizeof in, 0, &err);
        CL(err);
        CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, usm[i], out, sizeof out, NO_EVENTS));
    }
    test_noise(in, sizeof in, 1);
    cl_mem memory = MAKE(clCreateBuffer, cl.context, 0, sizeof in, NULL);
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, usm[0], in, sizeof in, NO_EVENTS));
    CL(clEnqueueWriteBuffer(cl.queue, memory, CL_TRUE, 0, sizeof in, usm[0], NO_EVENTS));
    CL(clEnqueueReadBuffer(cl.queue, memory, CL_TRUE, 0, sizeof in, usm[1], NO_EVENTS));
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, out, usm[1], sizeof in, NO_EVENTS));
    return memcmp(in, out, sizeof in) != 0;
}
