/* Moves bodies under their mutual gravity: positions in two alternating buffers, velocities in place.
 *
 * The naive form copies all three both ways at each launch. The tuned form uploads the first positions and
 * velocities, and reads back the last. */
#include "kernels/example.h"

#include <math.h>

enum { MASS = 3, FLOATS = 4 };

static const float time_step = 0.01f, softening = 0.1f;

static void move_on_host(double (*bodies)[FLOATS], double (*velocities)[FLOATS], size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            double squared = softening;
            for (int axis = 0; axis < 3; axis++)
                squared += pow(bodies[j][axis] - bodies[i][axis], 2);
            double pull = bodies[j][MASS] / (squared * sqrt(squared));
            for (int axis = 0; axis < 3; axis++)
                velocities[i][axis] += (bodies[j][axis] - bodies[i][axis]) * pull * time_step;
        }
    }
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            bodies[i][axis] += velocities[i][axis] * time_step;
}

static void move(struct example *ex, cl_kernel kernel, struct mirror *bodies, struct mirror *moved,
                 struct mirror *velocities, bool host_will_look) {
    SET_ARG(kernel, 0, bodies->device);
    SET_ARG(kernel, 1, moved->device);
    SET_ARG(kernel, 2, velocities->device);
    struct mirror *args[] = {bodies, moved, velocities};
    size_t bytes = bodies->bytes;

    for (size_t i = 0; i < COUNT(args); i++)
        if (mirror_upload_due(ex, args[i]))
            CHECK(clEnqueueWriteBuffer(ex->queue, args[i]->device, CL_TRUE, 0, bytes, args[i]->host, 0, NULL,
                                       NULL));
    CHECK(clEnqueueNDRangeKernel(ex->queue, kernel, 1, NULL, &ex->size.value, NULL, 0, NULL, NULL));
    moved->device_dirty = velocities->device_dirty = true;
    for (size_t i = 0; i < COUNT(args); i++)
        if (mirror_download_due(ex, args[i], host_will_look && args[i] != bodies))
            CHECK(clEnqueueReadBuffer(ex->queue, args[i]->device, CL_TRUE, 0, bytes, args[i]->host, 0, NULL,
                                      NULL));
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"bodies", 128, 65536, 0},
                         .steps = {"time steps", 8, 200, 0},
                         .tuning = "copy only what has changed and is wanted"};
    example_open(&ex, argc, argv);
    size_t count = ex.size.value, steps = ex.steps.value, floats = count * FLOATS;

    struct mirror bodies[2];
    for (size_t i = 0; i < COUNT(bodies); i++)
        bodies[i] = mirror_create(&ex, CL_MEM_READ_WRITE, floats * sizeof(float));
    struct mirror velocities = mirror_create(&ex, CL_MEM_READ_WRITE, floats * sizeof(float));
    float *start = bodies[0].host, *start_velocities = velocities.host;
    double *expected = example_alloc(&ex, floats * sizeof(double));
    double *expected_velocities = example_alloc(&ex, floats * sizeof(double));
    for (size_t i = 0; i < floats; i++) {
        bool is_mass = i % FLOATS == MASS;
        expected[i] = start[i] = is_mass ? example_uniform(1, 2) / count : example_uniform(-1, 1);
        expected_velocities[i] = start_velocities[i] = is_mass ? 0 : example_uniform(-0.5f, 0.5f);
    }
    bodies[0].host_dirty = velocities.host_dirty = true;

    cl_kernel kernel = example_kernel(&ex, "nbody");
    SET_ARG(kernel, 3, time_step);
    SET_ARG(kernel, 4, softening);
    for (size_t step = 1; step <= steps; step++) {
        if (example_edits_at(&ex, step)) { /* a kick for the first body */
            start_velocities[0] += 1;
            expected_velocities[0] += 1;
            velocities.host_dirty = true;
        }
        move(&ex, kernel, &bodies[(step - 1) % 2], &bodies[step % 2], &velocities,
             step == steps || example_edits_at(&ex, step + 1));
        move_on_host((double(*)[FLOATS])expected, (double(*)[FLOATS])expected_velocities, count);
    }

    example_compare_floats(&ex, "bodies", bodies[steps % 2].host, expected, floats, 1e-4);
    example_compare_floats(&ex, "velocities", velocities.host, expected_velocities, floats, 1e-4);
    return example_close(&ex);
}
