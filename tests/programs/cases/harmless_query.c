/* Calls clGetKernelMaxConcurrentWorkGroupCountINTEL, which changes nothing, before a launch and a read. */
#include "tests/programs/common.h"

typedef cl_int query(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, size_t *);

static const char SOURCE[] =
    "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }";

int main(void) {
    int host[256];
    size_t offset = 0, group = 16, groups = 0;
    test_open();
    query *ask = test_extension("clGetKernelMaxConcurrentWorkGroupCountINTEL");
    cl_kernel count = test_kernel(SOURCE, "", "count");
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(count, 0, out);
    CL(ask(cl.queue, count, 1, &offset, &group, &groups));
    test_launch(cl.queue, count, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
