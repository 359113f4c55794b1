/* Fine-grained SVM changes with no call, also by a system call that a page guard would break. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    cl_uint *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
    CHECK(shared);
    cl_kernel kernel = test_advance_kernel();
    test_set_pointers(kernel, shared, shared);

    test_fill(shared, COUNT, 1);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clFinish(cl.queue));
    test_expect(shared, COUNT, 1, 2);

    cl_uint values[COUNT];
    test_fill(values, COUNT, 2);
    int ends[2];
    CHECK(pipe(ends) == 0 && write(ends[1], values, BYTES) == BYTES && read(ends[0], shared, BYTES) == BYTES);
    cl_event done;
    test_launch(cl.queue, kernel, COUNT, 0, NULL, &done);
    CL(clWaitForEvents(1, &done));
    test_expect(shared, COUNT, 2, 1);

    /* The same bytes as before the last launch: only a comparison with what the launch left shows the change.
     */
    test_fill(shared, COUNT, 2);
    test_launch(cl.queue, kernel, COUNT, 0, NULL, &done);
    CL(clFlush(cl.queue));
    test_poll(done);
    test_expect(shared, COUNT, 2, 1);
    clSVMFree(cl.context, shared);
    test_close();
}
