/* Prices one-year European calls on a binomial tree: a float4 passed by value, __local memory sized at run
 * time, and rounding error that grows with the depth. */
#include "kernels/example.h"

#include <math.h>

enum { GROUP = 16, MAX_DEPTH = 500 };
enum { LOG_MOVE, UP, DOWN, STRIKE };

static cl_float4 describe_tree(int depth) {
    const double rate = 0.1, volatility = 0.3, strike = 50;
    double log_move = volatility / sqrt(depth), growth = exp(rate / depth);
    double up = (growth - exp(-log_move)) / (2 * sinh(log_move));
    return (cl_float4){
        {[LOG_MOVE] = log_move, [UP] = up / growth, [DOWN] = (1 - up) / growth, [STRIKE] = strike}};
}

static double price_on_host(double spot, const float *tree, int depth) {
    double values[MAX_DEPTH + 1] = {0};
    for (int node = 0; node <= depth; node++)
        values[node] = fmax(spot * exp((double)tree[LOG_MOVE] * (2 * node - depth)) - tree[STRIKE], 0);
    for (int level = depth; level > 0; level--)
        for (int node = 0; node < level; node++)
            values[node] = tree[UP] * values[node + 1] + tree[DOWN] * values[node];
    return values[0];
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"options", 128, 1 << 20, 4},
                         .steps = {"depth of the tree", 32, MAX_DEPTH, 0}};
    example_open(&ex, argc, argv);
    size_t count = ex.size.value, bytes = count * sizeof(float);
    cl_int depth = ex.steps.value;
    cl_float4 tree = describe_tree(depth);

    float *spot = example_alloc(&ex, bytes), *price = example_alloc(&ex, bytes);
    double *expected = example_alloc(&ex, count * sizeof *expected);
    for (size_t i = 0; i < count; i++) {
        spot[i] = example_uniform(40, 60);
        expected[i] = price_on_host(spot[i], tree.s, depth);
    }

    cl_mem spot_buffer = example_buffer(&ex, CL_MEM_READ_ONLY, bytes);
    cl_mem price_buffer = example_buffer(&ex, CL_MEM_WRITE_ONLY, bytes);
    cl_kernel kernel = example_kernel(&ex, "binomial");
    SET_ARG(kernel, 0, spot_buffer);
    SET_ARG(kernel, 1, tree);
    SET_ARG(kernel, 2, depth);
    CHECK(clSetKernelArg(kernel, 3, 2 * (depth + 1) * sizeof(cl_float4), NULL));
    SET_ARG(kernel, 4, price_buffer);

    size_t global = count / 4 * GROUP, local = GROUP;
    CHECK(clEnqueueWriteBuffer(ex.queue, spot_buffer, CL_TRUE, 0, bytes, spot, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(ex.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(ex.queue, price_buffer, CL_TRUE, 0, bytes, price, 0, NULL, NULL));

    example_compare_floats(&ex, "prices", price, expected, count, 1e-4);
    return example_close(&ex);
}
