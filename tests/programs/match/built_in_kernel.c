/* One of PoCL's built-in kernels. Some packages of PoCL list it and then fail to build it. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require(test_device_says(CL_DEVICE_BUILT_IN_KERNELS, "pocl.add.i8"), "pocl.add.i8");
    cl_mem in = test_input(1), zeros = test_buffer(0), out = in;
    CL(clEnqueueFillBuffer(cl.queue, zeros, "", 1, 0, BYTES, NO_EVENTS));
    test_advance(in, in);

    cl_program program = MAKE(clCreateProgramWithBuiltInKernels, cl.context, 1, &cl.device, "pocl.add.i8");
    cl_int status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    test_show("build", status);
    if (status == CL_SUCCESS) {
        cl_kernel add = MAKE(clCreateKernel, program, "pocl.add.i8");
        out = test_buffer(0);
        test_set_buffers(add, in, zeros);
        CL(clSetKernelArg(add, 2, sizeof out, &out));
        test_launch(cl.queue, add, BYTES, NO_EVENTS);
    }
    test_expect_buffer(out, 1, 1);
    test_close();
}
