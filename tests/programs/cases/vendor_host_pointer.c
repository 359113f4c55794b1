/* Makes a buffer from a vendor's structure, which is far shorter than the buffer, and uploads to it twice. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_mem_ext_host_ptr *description = test_guarded(sizeof *description);
    cl_mem memory =
        MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM, BYTES, description);
    cl_uint values[COUNT];
    test_fill(values, COUNT, 1);
    for (int round = 0; round < 2; round++)
        CL(clEnqueueWriteBuffer(cl.queue, memory, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_expect_buffer(memory, 1, 0);
}
