/* planted [FAULT]: 600 launches feed each other, and the 500th goes wrong. Its output alone is read at once.
 *   fp64   (the default) one value is wrong on a device without doubles
 *   crash  it writes far outside its buffer
 *   hang   it never ends */
#include "tests/programs/common.h"

#include <sys/resource.h>

enum { LAUNCHES = 600, FAULTY = 500 };

static const char source[] = "kernel void relay(global const uint *in, global uint *out, uint fault) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    while (fault == 'h' && *(global const volatile uint *)in + 1) {}\n"
                             "    out[i + (ulong)(fault == 'c') * (1ul << 44)] = STEP(in[i], i);\n"
                             "#ifndef cl_khr_fp64\n"
                             "    out[i] += fault == 'f' && i == 77;\n"
                             "#endif\n"
                             "}\n";

int main(int argc, char **argv) {
    CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    test_open();
    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), "relay");
    cl_mem buffers[] = {test_input(1), test_input(2)};
    cl_uint values[COUNT];
    for (int launch = 1; launch <= LAUNCHES; launch++) {
        cl_uint fault = launch != FAULTY ? 0 : argc > 1 ? argv[1][0] : 'f';
        test_set_buffers(kernel, buffers[(launch + 1) % 2], buffers[launch % 2]);
        CL(clSetKernelArg(kernel, 2, sizeof fault, &fault));
        test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
        if (fault == 'h')
            _exit(9);
        if (fault)
            CL(clEnqueueReadBuffer(cl.queue, buffers[launch % 2], CL_TRUE, 0, BYTES, values, NO_EVENTS));
    }
    test_expect_buffer(buffers[LAUNCHES % 2], 1, LAUNCHES);
    test_close();
}
