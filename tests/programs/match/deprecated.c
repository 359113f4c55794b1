/* The functions that OpenCL 1.1, 1.2 and 2.0 deprecated. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_mem buffer = test_input(1), single = test_input(2);
    cl_event marker;
    test_advance(buffer, buffer);
    CL(clEnqueueMarker(cl.queue, &marker));
    CL(clEnqueueBarrier(cl.queue));
    CL(clWaitForEvents(1, &marker));
    test_expect_buffer(buffer, 1, 1);

    cl_kernel kernel = test_advance_kernel();
    test_set_buffers(kernel, single, single);
    CL(clEnqueueTask(cl.queue, kernel, NO_EVENTS));
    cl_uint value;
    CL(clEnqueueReadBuffer(cl.queue, single, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    test_expect(&value, 1, 2, 1);

    if (test_device_says(CL_DEVICE_VERSION, "PoCL")) {
        EXTENSION(clRetainDeviceEXT);
        EXTENSION(clReleaseDeviceEXT);
        CL(clRetainDeviceEXT(cl.device));
        CL(clReleaseDeviceEXT(cl.device));
    }
    CHECK(!clGetExtensionFunctionAddress("clAbsentFunction"));
    CHECK(!clGetExtensionFunctionAddressForPlatform(cl.platform, "clAbsentFunction"));
    test_show("unload", clUnloadCompiler());
    test_show("unload for the platform", clUnloadPlatformCompiler(cl.platform));
    test_close();
}
