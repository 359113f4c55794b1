/* A kernel is given plain host memory, whose extent no call tells. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    test_try(1);
    cl_uint *values = test_guarded(BYTES);
    test_fill(values, COUNT, 2);
    cl_kernel kernel = test_advance_kernel();
    test_set_pointers(kernel, values, values);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clFinish(cl.queue));
    test_expect(values, COUNT, 2, 1);
    test_close();
}
