/* Two functions of OpenCL 1.0 in which PoCL and rusticl end the process. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require(!test_device_says(CL_DEVICE_VERSION, "PoCL") && !test_device_says(CL_DEVICE_VENDOR, "Mesa"),
                 "clEnqueueWaitForEvents");
    cl_command_queue_properties before = 0;
    test_show("set", clSetCommandQueueProperty(cl.queue, CL_QUEUE_PROFILING_ENABLE, CL_FALSE, &before));
    CHECK(before == 0);

    cl_command_queue other = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_mem buffer = test_input(1);
    cl_event done;
    test_advance_on(other, buffer, buffer, COUNT, 0, NULL, &done);
    CL(clFlush(other));
    CL(clEnqueueWaitForEvents(cl.queue, 1, &done));
    test_expect_buffer(buffer, 1, 1);
    test_close();
}
