/* Opens the loader with dlopen, reads a buffer back and closes the loader, twice over. */
#include "tests/programs/common.h"

#include <dlfcn.h>

#define CALL(function) ((__typeof__(&(function)))dlsym(loader, #function))

static bool work(cl_uint value) {
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint read = 0;
    CALL(clGetPlatformIDs)(1, &platform, NULL);
    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_mem memory = CALL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
    CALL(clEnqueueReadBuffer)(queue, memory, CL_TRUE, 0, sizeof read, &read, NO_EVENTS);
    CALL(clReleaseMemObject)(memory);
    CALL(clReleaseCommandQueue)(queue);
    CALL(clReleaseContext)(context);
    dlclose(loader);
    return read == value;
}

int main(void) {
    return !work(1) || !work(2);
}
