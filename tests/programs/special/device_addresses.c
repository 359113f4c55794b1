/* cl_ext_buffer_device_address: a kernel gets its output by address, and finds its input through a stored
 * one. */
#include "tests/programs/common.h"

enum { PRIVATE_ADDRESS = 0x5000, ADDRESS, DEVICE_POINTERS };

static const char SOURCE[] =
    TEST_PRELUDE "struct link { global const uint *values; };\n"
                 "kernel void follow(global const struct link *link, global uint *out) {\n"
                 "    size_t i = get_global_id(0);\n"
                 "    out[i] = STEP(link->values[i], i);\n"
                 "}\n";

static cl_mem addressed(size_t size, cl_ulong *address) {
    cl_mem buffer = MAKE(clCreateBufferWithProperties, cl.context,
                         (cl_mem_properties[]){PRIVATE_ADDRESS, CL_TRUE, 0}, 0, size, NULL);
    *address = INFO(cl_ulong, clGetMemObjectInfo, buffer, ADDRESS);
    return buffer;
}

int main(void) {
    test_open();
    test_require_extension("cl_ext_buffer_device_address");
    cl_int (*set_address)(cl_kernel, cl_uint, cl_ulong) = test_extension("clSetKernelArgDevicePointerEXT");
    cl_ulong in_address, out_address;
    cl_uint values[COUNT];
    cl_mem in = addressed(BYTES, &in_address), out = addressed(2 * (size_t)BYTES, &out_address);
    cl_mem link = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof in_address, &in_address);
    cl_kernel kernel = test_kernel(SOURCE, "-cl-std=CL3.0", "follow");
    ARG(kernel, 0, link);
    CL(set_address(kernel, 1, out_address + BYTES));
    CL(clSetKernelExecInfo(kernel, DEVICE_POINTERS, sizeof in_address, &in_address));
    for (cl_uint seed = 1; seed <= 2; seed++) {
        test_fill(values, COUNT, seed);
        CL(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, BYTES, values, NO_EVENTS));
        test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
        CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, BYTES, BYTES, values, NO_EVENTS));
        test_expect(values, COUNT, seed, 1);
    }
    test_close();
}
