/* An epidemic among agents on a graph in compressed sparse row form: arrays of structs in host-pointer
 * buffers, -D options, and a queue that the program profiles itself.
 *
 * The naive form waits for each day's count of the sick. The tuned form reads them all at the end. */
#include "kernels/example.h"

#include <stdio.h>
#include <string.h>

enum { INFECTION_PERCENT = 20, SICK_DAYS = 4, MAX_DEGREE = 8 };

struct agent {
    cl_uint random;
    cl_ushort sick_days_left;
    cl_uchar immune;
    cl_uchar padding;
};

struct world {
    size_t count;
    struct agent *agents;
    cl_uint *offsets, *neighbours;
};

static struct world create_world(struct example *ex) {
    struct world world = {.count = ex->size.value};
    world.agents = example_alloc(ex, world.count * sizeof(struct agent));
    world.offsets = example_alloc(ex, (world.count + 1) * sizeof(cl_uint));
    world.neighbours = example_alloc(ex, world.count * MAX_DEGREE * sizeof(cl_uint));
    for (size_t i = 0; i < world.count; i++) {
        world.agents[i].random = example_random();
        world.agents[i].sick_days_left = i % 50 == 0 ? SICK_DAYS : 0;
        world.offsets[i + 1] = world.offsets[i] + 1 + example_random() % MAX_DEGREE;
        for (cl_uint edge = world.offsets[i]; edge < world.offsets[i + 1]; edge++)
            world.neighbours[edge] = example_random() % world.count;
    }
    return world;
}

/* Leaves the world as it is. Returns the agents after the last day, and counts the sick of each. */
static const struct agent *simulate_on_host(struct example *ex, const struct world *world, cl_uint *sick) {
    size_t bytes = world->count * sizeof(struct agent);
    struct agent *today = example_alloc(ex, bytes), *yesterday = example_alloc(ex, bytes);
    memcpy(today, world->agents, bytes);
    for (size_t day = 0; day < ex->steps.value; day++) {
        memcpy(yesterday, today, bytes);
        for (size_t i = 0; i < world->count; i++) {
            cl_uint risk = 0;
            for (cl_uint edge = world->offsets[i]; edge < world->offsets[i + 1]; edge++)
                risk += yesterday[world->neighbours[edge]].sick_days_left ? INFECTION_PERCENT : 0;
            today[i].random = yesterday[i].random * 1664525 + 1013904223;
            today[i].immune |= yesterday[i].sick_days_left == 1;
            if (yesterday[i].sick_days_left)
                today[i].sick_days_left--;
            else if (!today[i].immune && (today[i].random >> 16) % 100 < risk)
                today[i].sick_days_left = SICK_DAYS;
            sick[day] += today[i].sick_days_left > 0;
        }
    }
    return today;
}

static cl_mem lend_to_device(struct example *ex, cl_mem_flags flags, void *host, size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(ex->context, flags | CL_MEM_USE_HOST_PTR, bytes, host, &status);
    CHECK(status);
    return buffer;
}

static void simulate(struct example *ex, cl_mem agents, cl_mem offsets, cl_mem neighbours, cl_uint *sick) {
    size_t count = ex->size.value, days = ex->steps.value;
    cl_mem exposure = example_buffer(ex, CL_MEM_READ_WRITE, count * sizeof(cl_uint));
    cl_mem counts = example_buffer(ex, CL_MEM_READ_WRITE, days * sizeof *sick);
    cl_uint zero = 0;
    CHECK(clEnqueueFillBuffer(ex->queue, counts, &zero, sizeof zero, 0, days * sizeof *sick, 0, NULL, NULL));

    cl_kernel meet = example_kernel(ex, "meet"), update = example_kernel(ex, "update");
    SET_ARG(meet, 0, agents);
    SET_ARG(meet, 1, offsets);
    SET_ARG(meet, 2, neighbours);
    SET_ARG(meet, 3, exposure);
    SET_ARG(update, 0, agents);
    SET_ARG(update, 1, exposure);
    SET_ARG(update, 2, counts);

    cl_event *events = example_alloc(ex, 2 * days * sizeof *events);
    for (cl_uint day = 0; day < days; day++) {
        SET_ARG(update, 3, day);
        CHECK(clEnqueueNDRangeKernel(ex->queue, meet, 1, NULL, &count, NULL, 0, NULL, &events[2 * day]));
        CHECK(
            clEnqueueNDRangeKernel(ex->queue, update, 1, NULL, &count, NULL, 0, NULL, &events[2 * day + 1]));
        if (!ex->tuned)
            CHECK(clEnqueueReadBuffer(ex->queue, counts, CL_TRUE, day * sizeof *sick, sizeof *sick,
                                      &sick[day], 0, NULL, NULL));
    }
    if (ex->tuned)
        CHECK(clEnqueueReadBuffer(ex->queue, counts, CL_TRUE, 0, days * sizeof *sick, sick, 0, NULL, NULL));

    double seconds[2] = {0};
    for (size_t i = 0; i < 2 * days; i++)
        seconds[i % 2] += example_seconds(events[i]);
    fprintf(stderr, "meet: %.3f ms, update: %.3f ms\n", seconds[0] * 1e3, seconds[1] * 1e3);
}

int main(int argc, char **argv) {
    char options[64];
    snprintf(options, sizeof options, "-DINFECTION_PERCENT=%d -DSICK_DAYS=%d", INFECTION_PERCENT, SICK_DAYS);
    struct example ex = {.size = {"agents", 1024, 1 << 24, 0},
                         .steps = {"days", 12, 100000, 0},
                         .tuning = "read the daily counts back in one batch",
                         .build_options = options,
                         .queue_properties = CL_QUEUE_PROFILING_ENABLE};
    example_open(&ex, argc, argv);
    size_t count = ex.size.value, days = ex.steps.value, bytes = count * sizeof(struct agent);

    /* The host goes first: once lent, the arrays may be touched only through a map. */
    struct world world = create_world(&ex);
    cl_uint *sick = example_alloc(&ex, days * sizeof *sick);
    cl_uint *expected_sick = example_alloc(&ex, days * sizeof *sick);
    const struct agent *expected = simulate_on_host(&ex, &world, expected_sick);

    size_t edges = world.offsets[count];
    cl_mem agents = lend_to_device(&ex, CL_MEM_READ_WRITE, world.agents, bytes);
    cl_mem offsets = lend_to_device(&ex, CL_MEM_READ_ONLY, world.offsets, (count + 1) * sizeof(cl_uint));
    cl_mem neighbours = lend_to_device(&ex, CL_MEM_READ_ONLY, world.neighbours, edges * sizeof(cl_uint));
    simulate(&ex, agents, offsets, neighbours, sick);
    example_compare(&ex, "sick by day", sick, expected_sick, days, sizeof *sick);

    cl_int status;
    void *mapped =
        clEnqueueMapBuffer(ex.queue, agents, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, &status);
    CHECK(status);
    example_compare(&ex, "agents", mapped, expected, count, sizeof *expected);
    CHECK(clEnqueueUnmapMemObject(ex.queue, agents, mapped, 0, NULL, NULL));

    CHECK(clReleaseMemObject(agents));
    CHECK(clReleaseMemObject(offsets));
    CHECK(clReleaseMemObject(neighbours));
    return example_close(&ex);
}
