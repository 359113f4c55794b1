/* dlopen LIBRARY: takes every function from dlsym, and runs one kernel on the first platform's first device.
 */
#include "tests/programs/common.h"

#include <dlfcn.h>

#define CALL(function) ((__typeof__(&(function)))need(dlsym(library, #function)))

static void *need(void *pointer) {
    if (!pointer) {
        fputs("a library, a function or an object is missing\n", stderr);
        exit(1);
    }
    return pointer;
}

int main(int argc, char **argv) {
    void *library = need(argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL);
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int failed = CALL(clGetPlatformIDs)(1, &platform, NULL);
    failed |= CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = need(CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL));
    cl_command_queue queue = need(CALL(clCreateCommandQueue)(context, device, 0, NULL));
    const char *source = TEST_PRELUDE TEST_ADVANCE;
    cl_program program = need(CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL));
    failed |= CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = need(CALL(clCreateKernel)(program, "advance", NULL));

    cl_uint values[16] = {[5] = 2};
    const size_t count = LENGTH(values);
    cl_mem buffer = need(CALL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL));
    for (cl_uint i = 0; i < 2; i++)
        failed |= CALL(clSetKernelArg)(kernel, i, sizeof buffer, &buffer);
    failed |= CALL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &count, &count, NO_EVENTS);
    failed |= CALL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values, NO_EVENTS);
    printf("%u\n", values[5]);
    return failed || values[5] != 7 || dlsym(library, "clAbsentFunction") || !dlerror();
}
