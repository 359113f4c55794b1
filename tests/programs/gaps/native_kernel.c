/* A native kernel is host code, which no trace holds. */
#include "tests/programs/common.h"

static void CL_CALLBACK advance_on_host(void *arguments) {
    cl_uint *values = *(cl_uint **)arguments;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = test_step(values[i]);
}

int main(void) {
    test_open();
    cl_bitfield can = INFO(cl_bitfield, clGetDeviceInfo, cl.device, CL_DEVICE_EXECUTION_CAPABILITIES);
    test_require(can & CL_EXEC_NATIVE_KERNEL, "native kernels");
    test_try(1);
    cl_mem buffer = test_input(2), argument = buffer;
    CL(clEnqueueNativeKernel(cl.queue, advance_on_host, &argument, sizeof argument, 1, &buffer,
                             (const void *[]){&argument}, NO_EVENTS));
    test_expect_buffer(buffer, 2, 1);
    test_close();
}
