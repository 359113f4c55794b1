/* Coarse-grained SVM: maps, copies, fills, migration, interior pointers and both ways to free. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    cl_uint *a = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, BYTES, 0);
    cl_uint *b = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 3 * BYTES, 128);
    CHECK(a && b);
    cl_uint values[COUNT], *middle = b + COUNT, *end = b + 2 * COUNT;

    CL(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, a, BYTES, NO_EVENTS));
    test_fill(a, COUNT, 1);
    CL(clEnqueueSVMUnmap(cl.queue, a, NO_EVENTS));
    CL(clEnqueueSVMMemFill(cl.queue, b, &(cl_uint){7}, sizeof(cl_uint), 3 * BYTES, NO_EVENTS));
    cl_kernel kernel = test_advance_kernel();
    test_set_pointers(kernel, a, middle);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ, b, 3 * BYTES, NO_EVENTS));
    test_expect(middle, COUNT, 1, 1);
    CHECK(middle[-1] == 7 && end[0] == 7);
    CL(clEnqueueSVMUnmap(cl.queue, b, NO_EVENTS));

    test_fill(values, COUNT, 2);
    CL(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, end, values, BYTES, NO_EVENTS));
    CL(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, a, end, BYTES, NO_EVENTS));
    CL(clEnqueueSVMMigrateMem(cl.queue, 2, (const void *[]){a, b}, (size_t[]){0, BYTES}, 0, NO_EVENTS));
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, values, middle, BYTES, NO_EVENTS));
    CL(clEnqueueSVMFree(cl.queue, 1, (void *[]){a}, NULL, NULL, NO_EVENTS));
    CL(clFinish(cl.queue));
    test_expect(values, COUNT, 2, 1);
    clSVMFree(cl.context, b);
    test_close();
}
