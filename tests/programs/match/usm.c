/* Intel's unified shared memory: host, device and shared allocations, with interior pointers. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require_extension("cl_intel_unified_shared_memory");
    EXTENSION(clHostMemAllocINTEL);
    EXTENSION(clDeviceMemAllocINTEL);
    EXTENSION(clSharedMemAllocINTEL);
    EXTENSION(clGetMemAllocInfoINTEL);
    EXTENSION(clSetKernelArgMemPointerINTEL);
    EXTENSION(clEnqueueMemFillINTEL);
    EXTENSION(clEnqueueMemcpyINTEL);
    EXTENSION(clMemFreeINTEL);
    EXTENSION(clMemBlockingFreeINTEL);
    cl_uint *host = MAKE(clHostMemAllocINTEL, cl.context, NULL, BYTES, 0);
    cl_uint *device = MAKE(clDeviceMemAllocINTEL, cl.context, cl.device, NULL, 2 * BYTES, 0);
    cl_uint *shared = MAKE(clSharedMemAllocINTEL, cl.context, cl.device, NULL, BYTES, 0);
    CHECK(INFO(void *, clGetMemAllocInfoINTEL, cl.context, device + 1, CL_MEM_ALLOC_BASE_PTR_INTEL) ==
          device);

    test_fill(host, COUNT, 1);
    CL(clEnqueueMemFillINTEL(cl.queue, device, &(cl_uint){7}, sizeof(cl_uint), 2 * BYTES, NO_EVENTS));
    cl_kernel kernel = test_advance_kernel();
    cl_uint *path[] = {host, device + COUNT, shared}, values[COUNT];
    for (size_t i = 0; i < 2; i++) {
        CL(clSetKernelArgMemPointerINTEL(kernel, 0, path[i]));
        CL(clSetKernelArgMemPointerINTEL(kernel, 1, path[i + 1]));
        test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    }
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, values, device + COUNT, BYTES, NO_EVENTS));
    test_expect(values, COUNT, 1, 1);
    test_expect(shared, COUNT, 1, 2);

    test_fill(values, COUNT, 2);
    CL(clEnqueueMemcpyINTEL(cl.queue, CL_FALSE, device + COUNT, values, BYTES, NO_EVENTS));
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clFinish(cl.queue));
    test_expect(shared, COUNT, 2, 1);
    CL(clMemFreeINTEL(cl.context, host));
    CL(clMemFreeINTEL(cl.context, shared));
    CL(clMemBlockingFreeINTEL(cl.context, device));
    test_close();
}
