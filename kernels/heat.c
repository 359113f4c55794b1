/* Heat diffusion on a plate of size * size floats.
 *
 * The naive form reads each step's output and uploads it as the next step's input, so every upload but the
 * first is a round trip. The tuned form swaps the two buffers on the device: one upload, one read-back. */
#include "kernels/example.h"

#include <string.h>

static const float diffusion = 0.2f, flame = 500;

static const double *diffuse_on_host(struct example *ex, const float *start, size_t n) {
    size_t bytes = n * n * sizeof(double);
    double *plate = example_alloc(ex, bytes), *next = example_alloc(ex, bytes);
    for (size_t i = 0; i < n * n; i++)
        plate[i] = start[i];
    for (size_t step = 0; step < ex->steps.value; step++) {
        if (example_edits_at(ex, step + 1))
            plate[0] = flame;
        for (size_t i = 0; i < n * n; i++) {
            size_t x = i % n, y = i / n;
            double around = plate[i - (x > 0)] + plate[i + (x < n - 1)] + plate[i - n * (y > 0)] +
                            plate[i + n * (y < n - 1)];
            next[i] = plate[i] + diffusion * (around - 4 * plate[i]);
        }
        memcpy(plate, next, bytes);
    }
    return plate;
}

static void launch(struct example *ex, cl_kernel kernel, cl_mem from, cl_mem to) {
    size_t points[] = {ex->size.value, ex->size.value};
    SET_ARG(kernel, 0, from);
    SET_ARG(kernel, 1, to);
    CHECK(clEnqueueNDRangeKernel(ex->queue, kernel, 2, NULL, points, NULL, 0, NULL, NULL));
}

static void diffuse_through_host(struct example *ex, cl_kernel kernel, float *plate, size_t bytes) {
    cl_mem input = example_buffer(ex, CL_MEM_READ_ONLY, bytes);
    cl_mem output = example_buffer(ex, CL_MEM_WRITE_ONLY, bytes);
    for (size_t step = 0; step < ex->steps.value; step++) {
        if (example_edits_at(ex, step + 1))
            plate[0] = flame;
        CHECK(clEnqueueWriteBuffer(ex->queue, input, CL_TRUE, 0, bytes, plate, 0, NULL, NULL));
        launch(ex, kernel, input, output);
        CHECK(clEnqueueReadBuffer(ex->queue, output, CL_TRUE, 0, bytes, plate, 0, NULL, NULL));
    }
}

static void diffuse_on_device(struct example *ex, cl_kernel kernel, float *plate, size_t bytes) {
    struct mirror sides[2];
    for (size_t i = 0; i < COUNT(sides); i++)
        sides[i] = mirror_create(ex, CL_MEM_READ_WRITE, bytes);
    memcpy(sides[0].host, plate, bytes);
    sides[0].host_dirty = true;

    size_t steps = ex->steps.value;
    for (size_t step = 1; step <= steps; step++) {
        struct mirror *from = &sides[(step - 1) % 2], *to = &sides[step % 2];
        if (example_edits_at(ex, step)) {
            *(float *)from->host = flame;
            from->host_dirty = true;
        }
        if (mirror_upload_due(ex, from))
            CHECK(
                clEnqueueWriteBuffer(ex->queue, from->device, CL_TRUE, 0, bytes, from->host, 0, NULL, NULL));
        launch(ex, kernel, from->device, to->device);
        to->device_dirty = true;
        if (mirror_download_due(ex, to, step == steps || example_edits_at(ex, step + 1)))
            CHECK(clEnqueueReadBuffer(ex->queue, to->device, CL_TRUE, 0, bytes, to->host, 0, NULL, NULL));
    }
    memcpy(plate, sides[steps % 2].host, bytes);
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"side of the plate", 64, 8192, 0},
                         .steps = {"time steps", 10, 100000, 0},
                         .tuning = "swap two buffers on the device"};
    example_open(&ex, argc, argv);
    size_t n = ex.size.value, bytes = n * n * sizeof(float);

    float *plate = example_alloc(&ex, bytes);
    for (size_t i = 0; i < n * n; i++)
        plate[i] = example_uniform(0, 100);
    const double *expected = diffuse_on_host(&ex, plate, n);

    cl_kernel kernel = example_kernel(&ex, "heat");
    SET_ARG(kernel, 2, diffusion);
    if (ex.tuned)
        diffuse_on_device(&ex, kernel, plate, bytes);
    else
        diffuse_through_host(&ex, kernel, plate, bytes);

    example_compare_floats(&ex, "plate", plate, expected, n * n, 1e-4);
    return example_close(&ex);
}
