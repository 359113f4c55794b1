/* Objects stay usable while a reference or another object holds them. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_mem in = test_input(1), out = test_buffer(0);
    cl_kernel kernel = test_advance_kernel();
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    CL(clRetainContext(cl.context));
    CL(clRetainCommandQueue(cl.queue));
    CL(clRetainMemObject(out));
    CL(clRetainKernel(kernel));
    CL(clRetainEvent(gate));
    CL(clRetainProgram(cl.program));
    test_close();
    CL(clReleaseMemObject(out));
    CL(clReleaseKernel(kernel));
    CL(clReleaseEvent(gate));

    /* Handles that come back from queries name the same objects. */
    cl.program = INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    cl.context = INFO(cl_context, clGetKernelInfo, kernel, CL_KERNEL_CONTEXT);

    test_set_buffers(kernel, in, out);
    test_launch(cl.queue, kernel, COUNT, 1, &gate, NULL);
    CL(clReleaseKernel(kernel));
    CL(clReleaseMemObject(in));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    test_expect_buffer(out, 1, 1);
    test_try(2);
    test_close();
}
