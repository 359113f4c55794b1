/* Makes a small blocking write to CL_MEM_USE_HOST_PTR memory behind a slow launch, polls for its end, and
 * goes on with another queue. Intel's CPU runtime returns from such a write as soon as it has copied the
 * source. */
#include "tests/programs/common.h"

static const char SLOW[] = "kernel void spin(global uint *out) {\n"
                           "    uint x = 1;\n"
                           "    for (int i = 0; i < 50000000; i++) x = x * x + 1;\n"
                           "    out[0] = x;\n"
                           "}\n";

int main(void) {
    static _Alignas(4096) cl_uint storage[COUNT], values[COUNT];
    cl_event written;
    test_open();
    cl_command_queue other = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_mem in = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, BYTES, storage), out = test_buffer(0);
    cl_kernel spin = test_kernel(SLOW, "", "spin");
    test_advance(in, out); /* so that no build lies between the write and its use */
    ARG(spin, 0, out);
    test_launch(cl.queue, spin, 1, NO_EVENTS);
    test_fill(values, COUNT, 1);
    CL(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, sizeof *values, values, 0, NULL, &written));
    CL(clFlush(cl.queue));
    test_poll(written);
    CL(clEnqueueReadBuffer(other, in, CL_TRUE, 0, sizeof *values, values, NO_EVENTS));
    test_expect(values, 1, 1, 0);
    test_advance(in, out);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_expect(values, 1, 1, 1);
    test_close();
}
