/* Host and device count in the same memory while the kernel runs. */
#include "tests/programs/common.h"

#include <stdatomic.h>

static const char source[] = "kernel void tally(global uint *total) { atomic_inc(total); }\n";

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS);
    test_try(1);
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    atomic_uint *total = clSVMAlloc(cl.context, flags, sizeof *total, 0);
    CHECK(total);
    atomic_init(total, 0);
    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), "tally");
    CL(clSetKernelArgSVMPointer(kernel, 0, total));
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clFlush(cl.queue));
    for (size_t i = 0; i < COUNT; i++)
        atomic_fetch_add(total, 1);
    CL(clFinish(cl.queue));
    CHECK(atomic_load(total) == 2 * COUNT);
    test_close();
}
