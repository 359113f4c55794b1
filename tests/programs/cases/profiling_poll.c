/* Polls for a launch's start time, which is only given once the launch is complete, then reads on another
 * queue. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "kernel void spin(global uint *o) {\n"
    "    uint x = o[0];\n"
    "    for (int i = 0; i < 200000000; i++) x = x * 1664525u + (x >> 7) + 1013904223u;\n"
    "    o[0] = x;\n"
    "}\n";

int main(void) {
    test_open();
    cl_command_queue timed = MAKE(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel spin = test_kernel(SOURCE, "", "spin");
    unsigned host = 1;
    cl_mem data = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof host, &host);
    ARG(spin, 0, data);
    size_t one = 1;
    cl_event event;
    cl_ulong start;
    CL(clEnqueueNDRangeKernel(timed, spin, 1, NULL, &one, NULL, 0, NULL, &event));
    CL(clFlush(timed));
    while (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL))
        nanosleep(&(struct timespec){0, 20000000}, NULL);
    CL(clEnqueueReadBuffer(cl.queue, data, CL_TRUE, 0, sizeof host, &host, NO_EVENTS));
    printf("%u\n", host);
    CL(clFinish(timed));
}
