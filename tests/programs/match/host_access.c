/* Host-access flags: what they allow works, and what they forbid is still refused. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_uint values[COUNT];
    test_fill(values, COUNT, 1);
    cl_mem in = test_buffer(CL_MEM_HOST_WRITE_ONLY), out = test_buffer(CL_MEM_HOST_READ_ONLY);
    cl_mem hidden =
        MAKE(clCreateBuffer, cl.context, CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, BYTES, values);
    test_advance(hidden, out);
    test_expect_buffer(out, 1, 1);

    test_fill(values, COUNT, 2);
    CL(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_advance(in, hidden);
    test_advance(hidden, out);
    test_show("read", clEnqueueReadBuffer(cl.queue, in, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_show("read", clEnqueueReadBuffer(cl.queue, hidden, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_expect_buffer(out, 2, 2);
    test_show("write", clEnqueueWriteBuffer(cl.queue, out, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    CHECK(INFO(cl_mem_flags, clGetMemObjectInfo, hidden, CL_MEM_FLAGS) & CL_MEM_HOST_NO_ACCESS);
    test_close();
}
