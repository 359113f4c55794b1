/* A buffer over an SVM allocation aliases it, and a free callback may do the freeing. */
#include "tests/programs/common.h"

static void CL_CALLBACK free_all(cl_command_queue queue, cl_uint count, void *pointers[], void *context) {
    (void)queue;
    for (cl_uint i = 0; i < count; i++)
        clSVMFree(context, pointers[i]);
}

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    void *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, BYTES, 0);
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, BYTES, shared);
    cl_uint values[COUNT];
    test_fill(values, COUNT, 1);
    CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared, values, BYTES, NO_EVENTS));
    test_advance(buffer, buffer);
    CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, values, shared, BYTES, NO_EVENTS));
    test_expect(values, COUNT, 1, 1);
    CL(clReleaseMemObject(buffer));
    CL(clEnqueueSVMFree(cl.queue, 1, &shared, free_all, cl.context, NO_EVENTS));
    test_close();
}
