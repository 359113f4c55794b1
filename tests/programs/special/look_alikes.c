/* look_alikes [numbers] [follows]: a kernel hashes a table of 64-bit keys, and adds a word of an SVM
 * allocation. With `numbers`, the keys are spread over the addresses around the allocation, and one falls
 * inside it. With `follows`, the kernel gets to the word through an address that is stored as a ulong. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "kernel void hash(global const ulong *keys, global uint *out, global uint *shared) {\n"
    "#ifdef FOLLOWS\n"
    "    shared = (global uint *)keys[0];\n"
    "#endif\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] = (i ? keys[i] % 1000003 : 0) + shared[0];\n"
    "#ifdef FAULT\n"
    "    out[i]++;\n"
    "#endif\n"
    "}\n";

int main(int argc, char **argv) {
    bool has_numbers = false, follows = false;
    for (int i = 1; i < argc; i++)
        *(strcmp(argv[i], "follows") ? &has_numbers : &follows) = true;
    test_open();
    test_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    cl_uint *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, BYTES, 0), hashes[COUNT];
    CL(clEnqueueSVMMemFill(cl.queue, shared, &(cl_uint){7}, sizeof(cl_uint), BYTES, NO_EVENTS));
    cl_ulong keys[COUNT] = {(size_t)shared};
    for (cl_long i = 1; i < COUNT; i++)
        keys[i] = has_numbers ? (size_t)shared + 12 + (i - COUNT / 2) * (1 << 26) : (cl_ulong)i;
    cl_kernel kernel = test_kernel(SOURCE, follows ? "-DFOLLOWS" : "", "hash");
    cl_mem out = test_buffer(0);
    test_set_buffers(kernel, MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof keys, keys), out);
    CL(clSetKernelArgSVMPointer(kernel, 2, shared));
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, hashes, NO_EVENTS));
    CHECK(hashes[COUNT / 2] == keys[COUNT / 2] % 1000003 + 7);
    clSVMFree(cl.context, shared);
    test_close();
}
