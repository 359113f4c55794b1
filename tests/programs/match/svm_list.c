/* Pointers stored inside coarse-grained SVM, and in a struct that a kernel takes by value. */
#include "tests/programs/list.h"

static struct list_node *pools[2];

static void map(cl_map_flags flags) {
    for (size_t i = 0; i < 2; i++)
        CL(clEnqueueSVMMap(cl.queue, CL_TRUE, flags, pools[i], LIST_BYTES, NO_EVENTS));
}

static void unmap(void) {
    for (size_t i = 0; i < 2; i++)
        CL(clEnqueueSVMUnmap(cl.queue, pools[i], NO_EVENTS));
}

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    for (size_t i = 0; i < 2; i++)
        CHECK((pools[i] = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, LIST_BYTES, 0)));
    map(CL_MAP_WRITE);
    struct list list = list_link(pools);
    unmap();

    cl_kernel kernel = list_kernel(list);
    CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pools, pools));
    test_launch(cl.queue, kernel, 1, NO_EVENTS);
    map(CL_MAP_READ);
    list_expect(list, 1);
    unmap();
    test_close();
}
