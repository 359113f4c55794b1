/* A linked list in fine-grained SVM, which no call ever transfers. */
#include "tests/programs/list.h"

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    struct list_node *pools[2];
    for (size_t i = 0; i < 2; i++)
        CHECK((pools[i] =
                   clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, LIST_BYTES, 0)));
    struct list list = list_link(pools);
    cl_kernel kernel = list_kernel(list);
    CL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pools, pools));
    for (int steps = 1; steps <= 2; steps++) {
        test_launch(cl.queue, kernel, 1, NO_EVENTS);
        CL(clFinish(cl.queue));
        list_expect(list, steps);
    }
    test_close();
}
