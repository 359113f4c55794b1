/* A SPIR-V module whose specialisation constant is set. */
#include "tests/programs/common.h"

#define OP(code, ...) (cl_uint)(LENGTH(((cl_uint[]){__VA_ARGS__})) + 1) << 16 | (code), __VA_ARGS__

enum { KERNEL = 1, UINT, VOID, POINTER, SIGNATURE, CONSTANT, OUT, LABEL, BOUND };

/* kernel void put(global uint *out) { *out = constant number 9, by default 1; } */
static const cl_uint module[] = {
    0x07230203,
    0x00010000,
    0,
    BOUND,
    0,                                             /* header of version 1.0 */
    OP(17, 4),                                     /* OpCapability Addresses */
    OP(17, 6),                                     /* OpCapability Kernel */
    OP(14, 2, 2),                                  /* OpMemoryModel Physical64 OpenCL */
    OP(15, 6, KERNEL, 'p' | 'u' << 8 | 't' << 16), /* OpEntryPoint Kernel */
    OP(71, CONSTANT, 1, 9),                        /* OpDecorate SpecId */
    OP(21, UINT, 32, 0),                           /* OpTypeInt */
    OP(19, VOID),                                  /* OpTypeVoid */
    OP(32, POINTER, 5, UINT),                      /* OpTypePointer CrossWorkgroup */
    OP(33, SIGNATURE, VOID, POINTER),              /* OpTypeFunction */
    OP(50, UINT, CONSTANT, 1),                     /* OpSpecConstant */
    OP(54, VOID, KERNEL, 0, SIGNATURE),            /* OpFunction */
    OP(55, POINTER, OUT),                          /* OpFunctionParameter */
    OP(248, LABEL),                                /* OpLabel */
    OP(62, OUT, CONSTANT),                         /* OpStore */
    1 << 16 | 253,                                 /* OpReturn */
    1 << 16 | 56,                                  /* OpFunctionEnd */
};

int main(void) {
    test_open();
    test_require(test_device_says(CL_DEVICE_IL_VERSION, "SPIR-V"), "SPIR-V");
    cl_uint first;
    test_fill(&first, 1, 1);
    cl_program program = MAKE(clCreateProgramWithIL, cl.context, module, sizeof module);
    CL(clSetProgramSpecializationConstant(program, 9, sizeof first, &first));
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel put = MAKE(clCreateKernel, program, "put");

    cl_mem buffer = test_input(1);
    CL(clEnqueueFillBuffer(cl.queue, buffer, "", 1, 0, sizeof first, NO_EVENTS));
    CL(clSetKernelArg(put, 0, sizeof buffer, &buffer));
    test_launch(cl.queue, put, 1, NO_EVENTS);
    test_advance(buffer, buffer);
    test_expect_buffer(buffer, 1, 1);
    test_close();
}
