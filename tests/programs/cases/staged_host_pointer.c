/* Changes the memory of a CL_MEM_USE_HOST_PTR buffer and changes it back, uploading it onto itself each time.
 */
#include "tests/programs/common.h"

int main(void) {
    static _Alignas(4096) cl_uint values[COUNT];
    test_open();
    test_fill(values, COUNT, 1);
    cl_mem in = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, BYTES, values), out = test_buffer(0);
    for (cl_uint round = 0; round < 4; round++) {
        test_fill(values, COUNT, 1 + round / 2);
        CL(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, BYTES, values, NO_EVENTS));
        test_advance(in, out);
        test_expect_buffer(out, 1 + round / 2, 1);
    }
}
