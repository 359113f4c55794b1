/* The host fills one half of a fine-grained allocation while a kernel fills the other, which OpenCL allows.
 */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void slow(global uint *out) {\n"
                             "    uint x = get_global_id(0);\n"
                             "    for (int i = 0; i < 200000; i++) x = x * x + 12345;\n"
                             "    out[get_global_id(0)] = x;\n"
                             "}\n";

int main(void) {
    test_open();
    cl_uint *both = clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 2048, 0);
    memset(both, 0, 2048);
    cl_kernel slow = test_kernel(SOURCE, "", "slow");
    CL(clSetKernelArgSVMPointer(slow, 0, both));
    test_launch(cl.queue, slow, 256, NO_EVENTS);
    CL(clFlush(cl.queue));
    for (int i = 256; i < 512; i++)
        both[i] = i;
    CL(clFinish(cl.queue));
    printf("%u %u\n", both[1], both[511]);
    clSVMFree(cl.context, both);
}
