/* A plucked string, with a time step that grows by 1% at each step. After 70 steps it is too large, and by
 * --steps 200 the heights have blown up. */
#include "kernels/example.h"

#include <math.h>

int main(int argc, char **argv) {
    struct example ex = {.size = {"points", 256, 1 << 24, 0}, .steps = {"time steps", 20, 100000, 0}};
    example_open(&ex, argc, argv);
    size_t count = ex.size.value, bytes = count * sizeof(float), steps = ex.steps.value;

    float *height = example_alloc(&ex, bytes);
    cl_mem heights[] = {example_buffer(&ex, CL_MEM_READ_WRITE, bytes),
                        example_buffer(&ex, CL_MEM_READ_WRITE, bytes)};
    cl_mem speed = example_buffer(&ex, CL_MEM_READ_WRITE, bytes);
    CHECK(clEnqueueWriteBuffer(ex.queue, speed, CL_TRUE, 0, bytes, height, 0, NULL, NULL));
    height[count / 2] = 1;
    CHECK(clEnqueueWriteBuffer(ex.queue, heights[0], CL_TRUE, 0, bytes, height, 0, NULL, NULL));

    cl_kernel kernel = example_kernel(&ex, "wave");
    SET_ARG(kernel, 1, speed);
    float dt = 0.5f;
    for (size_t step = 0; step < steps; step++) {
        SET_ARG(kernel, 0, heights[step % 2]);
        SET_ARG(kernel, 2, heights[1 - step % 2]);
        SET_ARG(kernel, 3, dt);
        CHECK(clEnqueueNDRangeKernel(ex.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
        dt *= 1.01f;
    }
    CHECK(clEnqueueReadBuffer(ex.queue, heights[steps % 2], CL_TRUE, 0, bytes, height, 0, NULL, NULL));

    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += !(fabsf(height[i]) <= 1);
    example_report(&ex, "heights", height, bytes, wrong);
    return example_close(&ex);
}
