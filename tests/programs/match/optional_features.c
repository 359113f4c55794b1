/* The functions of features that OpenCL 3.0 made optional: they work or are refused, as unrecorded. */
#include "tests/programs/common.h"

static void CL_CALLBACK on_release(cl_program program, void *data) {
    (void)program, (void)data;
}

int main(void) {
    test_open();
    test_require_version(30);
    cl_kernel kernel = test_advance_kernel();
    cl_int status;
    cl_ulong device_time, host_time;
    size_t answer, group = 16;

    test_show("host timer", clGetHostTimer(cl.device, &host_time));
    test_show("both timers", clGetDeviceAndHostTimer(cl.device, &device_time, &host_time));
    test_show("sub-groups", clGetKernelSubGroupInfo(kernel, cl.device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                                    sizeof group, &group, sizeof answer, &answer, NULL));
    test_show("default queue", clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue));
    test_show("release callback", clSetProgramReleaseCallback(cl.program, on_release, NULL));
    test_show("constant", clSetProgramSpecializationConstant(cl.program, 1, sizeof group, &group));
    clCreateProgramWithIL(cl.context, NULL, 0, &status);
    test_show("IL", status);
    cl_mem made_pipe = clCreatePipe(cl.context, 0, 4, 16, NULL, &status);
    test_show("pipe", status);
    cl_uint packet;
    test_show("pipe query", clGetPipeInfo(made_pipe ? made_pipe : test_input(1), CL_PIPE_PACKET_SIZE,
                                          sizeof packet, &packet, NULL));
    test_try_kernel(kernel, 1);
    test_close();
}
