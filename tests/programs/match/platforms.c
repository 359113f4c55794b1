/* A context over all devices of each platform, every one alive at once, with work on each device. */
#include "tests/programs/common.h"

enum { MAX = 16 };

static void work_on_platform(void) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl.platform, 0};
    /* Programs try for a kind of device first. That this fails here, and not elsewhere, is no difference. */
    cl_int status;
    cl.context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, &status);
    if (status != CL_SUCCESS && cl.context) /* PoCL's dummy, which the C++ bindings release */
        CL(clReleaseContext(cl.context));
    if (status != CL_SUCCESS)
        cl.context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    if (!cl.context)
        return;
    cl.program = NULL;
    cl_device_id devices[MAX];
    size_t size;
    CL(clGetContextInfo(cl.context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size));
    cl_mem buffer = test_input(1);
    for (size_t d = 0; d < size / sizeof *devices; d++) {
        cl.device = devices[d];
        cl.queue = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
        test_advance(buffer, buffer);
        test_expect_buffer(buffer, 1, (int)d + 1);
    }
}

int main(void) {
    cl_platform_id platforms[MAX];
    cl_uint count;
    /* clinfo asks this of the loader. */
    cl_int (*ask_loader)(cl_uint, size_t, void *, size_t *) =
        clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    char version[64];
    if (ask_loader && ask_loader(1, sizeof version, version, NULL) == CL_SUCCESS)
        puts(version);
    CL(clGetPlatformIDs(MAX, platforms, &count));
    for (cl_uint p = 0; p < count && p < MAX; p++) {
        cl.platform = platforms[p];
        work_on_platform();
    }
    CHECK(cl.queue);
}
