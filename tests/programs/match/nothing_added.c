/* Prints every answer that would give away a flag, option or reference that a recorder adds. */
#include "tests/programs/common.h"

static void show_queue(cl_command_queue queue) {
    printf("flags %lu\n", INFO(cl_ulong, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES));
    cl_queue_properties list[16] = {0};
    size_t size = 0;
    test_show("list", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
    for (size_t i = 0; i < size / sizeof *list; i++)
        printf("  %lx\n", list[i]);

    cl_mem buffer = test_input(1);
    cl_event event;
    cl_ulong time;
    test_advance_on(queue, buffer, buffer, COUNT, 0, NULL, &event);
    CL(clFinish(queue));
    test_show("profile", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    test_expect_buffer(buffer, 1, 1);
}

static void show_build(const char *options) {
    cl_program program = test_build(TEST_ADVANCE, options);
    char text[256] = "";
    size_t size;
    CL(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &size));
    CHECK(size <= sizeof text);
    CL(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_OPTIONS, size, text, NULL));
    printf("options '%s' in %zu bytes\n", text, size);
    cl_kernel kernel = MAKE(clCreateKernel, program, "advance");
    test_show("argument name", clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    printf("group %zu\n",
           INFO(size_t, clGetKernelWorkGroupInfo, kernel, cl.device, CL_KERNEL_WORK_GROUP_SIZE));
    printf("references %u\n", INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT));
}

int main(void) {
    test_open();
    show_build(NULL);
    show_build("-w");
    show_build("-cl-kernel-arg-info");
    show_queue(cl.queue);
    show_queue(MAKE(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE));
    if (!test_device_says(CL_DEVICE_VERSION, "OpenCL 1.")) {
        const cl_queue_properties empty[] = {0}, no_flags[] = {CL_QUEUE_PROPERTIES, 0, 0};
        show_queue(MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, NULL));
        show_queue(MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, empty));
        show_queue(MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, no_flags));
    }
    test_close();
}
