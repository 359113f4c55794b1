/* Invalid arguments get the driver's answer, and no pointer is read that the driver leaves alone. */
#include "tests/programs/common.h"

#define REFUSED(call) refused(#call, (call))
#define NOT_MADE(function, ...) (CHECK(!function(__VA_ARGS__, &status)), refused(#function, status))

static void refused(const char *call, cl_int status) {
    test_show(call, status);
    fflush(stdout);
    CHECK(status != CL_SUCCESS);
}

int main(void) {
    test_open();
    cl_int status;
    cl_mem buffer = test_input(1);
    cl_kernel kernel = test_advance_kernel();
    void *small = test_guarded(16), *gone = test_guarded(0);
    const size_t huge = (size_t)1 << 46, zero[3] = {0}, *one = memcpy(test_guarded(8), &(size_t){COUNT}, 8);
    cl_event untouched = (cl_event)gone;

    NOT_MADE(clCreateBuffer, cl.context, 0, 0, NULL);
    NOT_MADE(clCreateBuffer, cl.context, 0, BYTES, gone);
    NOT_MADE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, BYTES, NULL);
    NOT_MADE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 16, NULL);
    NOT_MADE(clCreateBuffer, NULL, CL_MEM_COPY_HOST_PTR, huge, small);
    NOT_MADE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, NULL);
    NOT_MADE(clCreateProgramWithSource, cl.context, 0, gone, gone);
    NOT_MADE(clCreateKernel, cl.program, "absent");
    NOT_MADE(clCreateKernel, cl.program, NULL);
    NOT_MADE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ, 4, BYTES, NO_EVENTS);

    REFUSED(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, huge, small, 0, NULL, &untouched));
    REFUSED(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, BYTES, 32, small, NO_EVENTS));
    REFUSED(clEnqueueWriteBuffer(cl.queue, NULL, CL_TRUE, 0, BYTES, small, NO_EVENTS));
    REFUSED(clEnqueueWriteBuffer(NULL, buffer, CL_TRUE, 0, BYTES, small, NO_EVENTS));
    REFUSED(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, NULL, NO_EVENTS));
    REFUSED(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, small, 1, NULL, NULL));
    REFUSED(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, huge, small, NO_EVENTS));
    REFUSED(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 16, small, 0, gone, NULL));
    REFUSED(clEnqueueWriteBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, (size_t[]){BYTES, 2, 1}, 0, 0, 0,
                                     0, small, NO_EVENTS));
    REFUSED(clEnqueueCopyBuffer(cl.queue, buffer, buffer, 0, 4, 64, NO_EVENTS));
    REFUSED(clEnqueueFillBuffer(cl.queue, buffer, small, 3, 0, 12, NO_EVENTS));
    REFUSED(clEnqueueFillBuffer(cl.queue, buffer, small, huge, 0, 16, NO_EVENTS));
    REFUSED(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, one, NULL, NO_EVENTS));
    REFUSED(clSetKernelArg(kernel, 99, BYTES, small));
    REFUSED(clSetKernelArg(kernel, 0, 3, small));
    test_set_buffers(kernel, buffer, buffer);
    REFUSED(clEnqueueNDRangeKernel(cl.queue, kernel, 0, NULL, gone, NULL, NO_EVENTS));
    if (!test_device_says(CL_DEVICE_VENDOR, "NVIDIA")) /* whose driver reads the sizes first */
        REFUSED(clEnqueueNDRangeKernel(cl.queue, kernel, 99, NULL, one, NULL, NO_EVENTS));
    REFUSED(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 1, small, NULL));
    REFUSED(clGetDeviceInfo(cl.device, 0x7777, 16, small, NULL));
    REFUSED(clWaitForEvents(0, NULL));
    REFUSED(clReleaseMemObject(NULL));
    CHECK(untouched == gone);

    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    test_expect_buffer(buffer, 1, 1);
    test_close();
}
