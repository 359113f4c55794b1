/* Adds two vectors of integers: two uploads, a launch and a read-back. */
#include "kernels/example.h"

int main(int argc, char **argv) {
    struct example ex = {.size = {"elements", 4096, 1 << 28, 0}, .steps = {"launches", 1, 1000000, 0}};
    example_open(&ex, argc, argv);
    size_t count = ex.size.value, bytes = count * sizeof(cl_int);

    cl_int *a = example_alloc(&ex, bytes), *b = example_alloc(&ex, bytes);
    cl_int *sum = example_alloc(&ex, bytes), *expected = example_alloc(&ex, bytes);
    for (size_t i = 0; i < count; i++) {
        a[i] = example_random() % 1000000;
        b[i] = example_random() % 1000000;
        expected[i] = a[i] + b[i];
    }

    cl_mem a_buffer = example_buffer(&ex, CL_MEM_READ_ONLY, bytes);
    cl_mem b_buffer = example_buffer(&ex, CL_MEM_READ_ONLY, bytes);
    cl_mem sum_buffer = example_buffer(&ex, CL_MEM_WRITE_ONLY, bytes);
    cl_kernel kernel = example_kernel(&ex, "vector_add");
    SET_ARG(kernel, 0, a_buffer);
    SET_ARG(kernel, 1, b_buffer);
    SET_ARG(kernel, 2, sum_buffer);

    CHECK(clEnqueueWriteBuffer(ex.queue, a_buffer, CL_TRUE, 0, bytes, a, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(ex.queue, b_buffer, CL_TRUE, 0, bytes, b, 0, NULL, NULL));
    for (size_t step = 0; step < ex.steps.value; step++)
        CHECK(clEnqueueNDRangeKernel(ex.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(ex.queue, sum_buffer, CL_TRUE, 0, bytes, sum, 0, NULL, NULL));

    example_compare(&ex, "sum", sum, expected, count, sizeof *sum);
    return example_close(&ex);
}
