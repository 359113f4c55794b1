/* floats FILE: a kernel copies the file's floats, and the program reads them back. Built with -DTESTED, it
 * gives the second half of the file in place of the first. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void pick(global const float *in, global float *out) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "#ifdef TESTED\n"
                             "    in += get_global_size(0);\n"
                             "#endif\n"
                             "    out[i] = in[i];\n"
                             "}\n";

int main(int argc, char **argv) {
    static float values[2][COUNT];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    CHECK(file && fread(values, sizeof values, 1, file) && fclose(file) == 0);
    test_open();
    cl_kernel pick = test_kernel(SOURCE, NULL, "pick");
    cl_mem out = test_buffer(0);
    test_set_buffers(pick, MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof values, values),
                     out);
    test_launch(cl.queue, pick, COUNT, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, values, NO_EVENTS));
}
