/* Runs bump, which reaches a USM allocation only through a stored pointer, then twice, which is given it. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "#ifndef BUMP\n"
    "#define BUMP 1\n"
    "#endif\n"
    "struct table { global int *data; };\n"
    "kernel void bump(global const struct table *table) { table->data[get_global_id(0)] += BUMP; }\n"
    "kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }\n";

int main(void) {
    static int host[256];
    cl_bool yes = CL_TRUE;
    test_open();
    EXTENSION(clDeviceMemAllocINTEL);
    EXTENSION(clEnqueueMemcpyINTEL);
    EXTENSION(clSetKernelArgMemPointerINTEL);
    void *data = MAKE(clDeviceMemAllocINTEL, cl.context, cl.device, NULL, sizeof host, 0);
    void *table = MAKE(clDeviceMemAllocINTEL, cl.context, cl.device, NULL, sizeof data, 0);
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, data, host, sizeof host, NO_EVENTS));
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, table, &data, sizeof data, NO_EVENTS));
    cl_kernel bump = test_kernel(SOURCE, "-cl-std=CL2.0", "bump"),
              twice = test_kernel(SOURCE, "-cl-std=CL2.0", "twice");
    CL(clSetKernelArgMemPointerINTEL(bump, 0, table));
    CL(clSetKernelExecInfo(bump, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
    CL(clSetKernelArgMemPointerINTEL(twice, 0, data));
    test_launch(cl.queue, bump, 256, NO_EVENTS);
    test_launch(cl.queue, twice, 256, NO_EVENTS);
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, host, data, sizeof host, NO_EVENTS));
    return host[0] != 2;
}
