/* The host writes and reads a program-scope variable through Intel's pointer to it, and a kernel changes it.
 */
#include "tests/programs/common.h"

static const char SOURCE[] = "global uint values[1024];\n"
                             "kernel void in_place(void) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    values[i] = STEP(values[i], i);\n"
                             "}\n";

int main(void) {
    test_open();
    cl_int (*find)(cl_device_id, cl_program, const char *, size_t *, void **) =
        test_extension("clGetDeviceGlobalVariablePointerINTEL");
    EXTENSION(clEnqueueMemcpyINTEL);
    cl_program program = test_build(SOURCE, "-cl-std=CL2.0");
    cl_kernel kernel = MAKE(clCreateKernel, program, "in_place");
    cl_uint values[COUNT];
    for (cl_uint seed = 1; seed <= 2; seed++) {
        void *variable;
        size_t size;
        CL(find(cl.device, program, "values", &size, &variable));
        test_fill(values, COUNT, seed);
        CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, variable, values, size, NO_EVENTS));
        test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
        CL(clEnqueueMemcpyINTEL(cl.queue, CL_TRUE, values, variable, size, NO_EVENTS));
        test_expect(values, COUNT, seed, 1);
    }
    test_close();
}
