/* Multiplies square matrices in tiles: a 2D range, __local arguments, and sums whose rounding differs by
 * device. */
#include "kernels/example.h"

enum { TILE = 8 };

static const double *multiply_on_host(struct example *ex, const float *a, const float *b, size_t n) {
    double *product = example_alloc(ex, n * n * sizeof *product);
    for (size_t row = 0; row < n; row++)
        for (size_t k = 0; k < n; k++)
            for (size_t column = 0; column < n; column++)
                product[row * n + column] += (double)a[row * n + k] * b[k * n + column];
    return product;
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"rows and columns", 64, 8192, TILE}, .steps = {"launches", 1, 1000000, 0}};
    example_open(&ex, argc, argv);
    size_t n = ex.size.value, bytes = n * n * sizeof(float);

    float *a = example_alloc(&ex, bytes), *b = example_alloc(&ex, bytes);
    float *product = example_alloc(&ex, bytes);
    for (size_t i = 0; i < n * n; i++) {
        a[i] = example_uniform(0, 1);
        b[i] = example_uniform(0, 1);
    }

    cl_mem left = example_buffer(&ex, CL_MEM_READ_ONLY, bytes);
    cl_mem right = example_buffer(&ex, CL_MEM_READ_ONLY, bytes);
    cl_mem result = example_buffer(&ex, CL_MEM_WRITE_ONLY, bytes);
    cl_kernel kernel = example_kernel(&ex, "matrix_multiply");
    SET_ARG(kernel, 0, left);
    SET_ARG(kernel, 1, right);
    SET_ARG(kernel, 2, result);
    CHECK(clSetKernelArg(kernel, 3, sizeof(float[TILE][TILE]), NULL));
    CHECK(clSetKernelArg(kernel, 4, sizeof(float[TILE][TILE]), NULL));

    size_t global[] = {n, n}, local[] = {TILE, TILE};
    CHECK(clEnqueueWriteBuffer(ex.queue, left, CL_FALSE, 0, bytes, a, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(ex.queue, right, CL_FALSE, 0, bytes, b, 0, NULL, NULL));
    for (size_t step = 0; step < ex.steps.value; step++)
        CHECK(clEnqueueNDRangeKernel(ex.queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(ex.queue, result, CL_FALSE, 0, bytes, product, 0, NULL, NULL));
    const double *expected = multiply_on_host(&ex, a, b, n);
    CHECK(clFinish(ex.queue));

    example_compare_floats(&ex, "product", product, expected, n * n, 1e-4);
    return example_close(&ex);
}
