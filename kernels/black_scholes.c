/* Prices European options by the Black-Scholes formula: float4 buffers created with their contents, and
 * maths functions whose last bits differ by device. */
#include "kernels/example.h"

#include <math.h>

static const float rate = 0.05f, volatility = 0.3f;

static double normal_cdf(double x) {
    return 0.5 * erfc(-x * M_SQRT1_2);
}

static double call_on_host(double spot, double strike, double years) {
    double spread = volatility * sqrt(years);
    double d1 = (log(spot / strike) + rate * years) / spread + 0.5 * spread;
    return spot * normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d1 - spread);
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"options", 4096, 1 << 26, 4}, .steps = {"launches", 1, 1000000, 0}};
    example_open(&ex, argc, argv);
    size_t count = ex.size.value, bytes = count * sizeof(float), items = count / 4;

    float *spot = example_alloc(&ex, bytes), *strike = example_alloc(&ex, bytes);
    float *years = example_alloc(&ex, bytes);
    double *expected_call = example_alloc(&ex, count * sizeof(double));
    double *expected_put = example_alloc(&ex, count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        spot[i] = example_uniform(40, 60);
        strike[i] = example_uniform(40, 60);
        years[i] = example_uniform(0.5f, 5);
        expected_call[i] = call_on_host(spot[i], strike[i], years[i]);
        expected_put[i] = expected_call[i] - spot[i] + strike[i] * exp(-(double)rate * years[i]);
    }

    cl_kernel kernel = example_kernel(&ex, "black_scholes");
    float *inputs[] = {spot, strike, years};
    cl_mem buffers[COUNT(inputs)];
    for (cl_uint i = 0; i < COUNT(inputs); i++) {
        cl_int status;
        buffers[i] =
            clCreateBuffer(ex.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, inputs[i], &status);
        CHECK(status);
        SET_ARG(kernel, i, buffers[i]);
    }
    cl_mem call_buffer = example_buffer(&ex, CL_MEM_WRITE_ONLY, bytes);
    cl_mem put_buffer = example_buffer(&ex, CL_MEM_WRITE_ONLY, bytes);
    SET_ARG(kernel, 3, rate);
    SET_ARG(kernel, 4, volatility);
    SET_ARG(kernel, 5, call_buffer);
    SET_ARG(kernel, 6, put_buffer);

    float *call = example_alloc(&ex, bytes), *put = example_alloc(&ex, bytes);
    for (size_t step = 0; step < ex.steps.value; step++)
        CHECK(clEnqueueNDRangeKernel(ex.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(ex.queue, call_buffer, CL_TRUE, 0, bytes, call, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(ex.queue, put_buffer, CL_TRUE, 0, bytes, put, 0, NULL, NULL));
    for (size_t i = 0; i < COUNT(buffers); i++)
        CHECK(clReleaseMemObject(buffers[i]));

    example_compare_floats(&ex, "calls", call, expected_call, count, 1e-4);
    example_compare_floats(&ex, "puts", put, expected_put, count, 1e-4);
    return example_close(&ex);
}
