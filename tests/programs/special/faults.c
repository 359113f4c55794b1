/* faults KERNEL: runs one doubtful kernel between two sound ones, and reads its output.
 * The output starts unwritten, with leftovers in it where the driver reuses memory. Nothing is checked. */
#include "tests/programs/common.h"

static const char source[] =
    "#ifdef FAULT\n"
    "#define BROKEN 1\n"
    "#else\n"
    "#define BROKEN 0\n"
    "#endif\n"
    "#define KERNEL(name) kernel void name(global volatile uint *in, global uint *out)\n"
    "#define I get_global_id(0)\n"
    "KERNEL(leaves_tail) { if (I < 1000) out[I] = STEP(in[I], I); }\n"
    "KERNEL(leaves_padding) { ((global uchar *)out)[4 * I] = STEP(in[I], I); }\n"
    "KERNEL(skips_items) { if (!BROKEN || I < 1000) out[I] = in[I]; }\n"
    "KERNEL(reads_unwritten) { out[I] += in[I]; }\n"
    "KERNEL(races) { for (int n = 0; n < 60000; n++) in[0] = in[0] * 3 + 1; out[I] = in[0]; }\n"
    "KERNEL(overruns) { out[I] = in[I]; if (BROKEN && I == 5) out[1024] = 0; }\n"
    "KERNEL(uninitialised) { volatile uint x; if (!BROKEN) x = 1; out[I] = in[I]; if (x == 77) in[I] = 0; }\n"
    "KERNEL(diverges) { if (!BROKEN || I % 2) barrier(CLK_GLOBAL_MEM_FENCE); out[I] = in[I]; }\n"
    "KERNEL(dawdles) { for (int n = 0; n < 1000000; n++) out[I] = in[I]; }\n"
    "KERNEL(crashes) { out[I + BROKEN * (1ul << 44)] = in[I]; }\n"
    "KERNEL(hangs) { while (BROKEN && in[0]) {} out[I] = in[I]; }\n";

int main(int argc, char **argv) {
    CHECK(argc == 2);
    test_open();
    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), argv[1]);
    cl_kernel copy = MAKE(clCreateKernel,
                          test_build("kernel void copy(global const uint *in, global uint *out) {\n"
                                     "    out[get_global_id(0)] = in[get_global_id(0)];\n"
                                     "}\n",
                                     NULL),
                          "copy");
    cl_mem first = test_input(1), in = test_input(2), last = test_input(3);
    cl_mem leftovers[8];
    for (size_t i = 0; i < LENGTH(leftovers); i++) {
        leftovers[i] = test_input(4);
        test_expect_buffer(leftovers[i], 4, 0);
    }
    for (size_t i = 0; i < LENGTH(leftovers); i++)
        CL(clReleaseMemObject(leftovers[i]));
    cl_mem out = test_buffer(CL_MEM_READ_WRITE);

    test_set_buffers(copy, first, in);
    test_launch(cl.queue, copy, COUNT, NO_EVENTS);
    test_set_buffers(kernel, in, out);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    test_set_buffers(copy, first, last);
    test_launch(cl.queue, copy, COUNT, NO_EVENTS);
    cl_uint values[COUNT];
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    fprintf(stderr, "the last value is %08x\n", values[COUNT - 1]);
    test_close();
}
