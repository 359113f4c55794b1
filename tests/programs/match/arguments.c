/* Every kind of argument, among them a number that equals a handle and a const that is written. */
#include "tests/programs/common.h"

static const char source[] =
    "struct pair { uint a; uint b; };\n"
    "kernel void take(constant uint *in, global const uint *not_const, global uint *absent, local uint "
    "*scratch,\n"
    "                 ulong lookalike, uint2 halves, struct pair pair, char small) {\n"
    "    size_t i = get_global_id(0) - 32;\n"
    "    scratch[15 - get_local_id(0)] = in[i];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    bool intact = !absent && lookalike == upsample(halves.x, halves.y) && pair.a + pair.b + small == "
    "39;\n"
    "    ((global uint *)not_const)[i] = intact ? STEP(scratch[15 - get_local_id(0)], i) : 0;\n"
    "}\n";

int main(void) {
    test_open();
    cl_mem in = test_input(1), out = test_input(2);
    cl_ulong lookalike = (uintptr_t)in;
    cl_uint2 halves = {{lookalike >> 32, (cl_uint)lookalike}};
    const struct {
        cl_uint a;
        cl_uint b;
    } pair = {40, 2};

    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), "take");
    test_set_buffers(kernel, out, in);
    test_set_buffers(kernel, in, out);
    CL(clSetKernelArg(kernel, 2, sizeof(cl_mem), NULL));
    CL(clSetKernelArg(kernel, 3, 16 * sizeof(cl_uint), NULL));
    CL(clSetKernelArg(kernel, 4, sizeof lookalike, &lookalike));
    CL(clSetKernelArg(kernel, 5, sizeof halves, &halves));
    CL(clSetKernelArg(kernel, 6, sizeof pair, &pair));
    CL(clSetKernelArg(kernel, 7, 1, memset(test_guarded(1), -3, 1)));
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, (size_t[]){32}, (size_t[]){COUNT}, (size_t[]){16},
                              NO_EVENTS));
    test_expect_buffer(out, 1, 1);
    test_close();
}
