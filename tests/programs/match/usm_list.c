/* A linked list in unified shared memory, reached by indirect access alone. */
#include "tests/programs/list.h"

int main(void) {
    test_open();
    test_require_extension("cl_intel_unified_shared_memory");
    EXTENSION(clHostMemAllocINTEL);
    EXTENSION(clSharedMemAllocINTEL);
    struct list_node *pools[2];
    pools[0] = MAKE(clHostMemAllocINTEL, cl.context, NULL, LIST_BYTES, 0);
    pools[1] = MAKE(clSharedMemAllocINTEL, cl.context, cl.device, NULL, LIST_BYTES, 0);
    struct list list = list_link(pools);
    cl_kernel kernel = list_kernel(list);
    const cl_bool yes = CL_TRUE;
    CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof yes, &yes));
    CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
    test_launch(cl.queue, kernel, 1, NO_EVENTS);
    CL(clFinish(cl.queue));
    list_expect(list, 1);
    test_close();
}
