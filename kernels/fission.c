/* Splits the device into equal sub-devices and gives each a queue and a share of the work. The result does
 * not depend on how many there are. */
#include "kernels/example.h"

#include <stdio.h>

enum { WANTED_PARTS = 4, MAX_PARTS = 2 * WANTED_PARTS };

static cl_uint collatz_on_host(uint64_t value) {
    cl_uint length = 0;
    for (; value != 1; length++)
        value = value & 1 ? 3 * value + 1 : value >> 1;
    return length;
}

/* Returns the number of sub-devices. */
static cl_uint split_device(const struct example *ex, cl_device_id *parts) {
    cl_device_partition_property ways[8] = {0};
    CHECK(clGetDeviceInfo(ex->device, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL));
    bool can_split = false;
    for (size_t i = 0; i < COUNT(ways); i++)
        can_split |= ways[i] == CL_DEVICE_PARTITION_EQUALLY;
    if (!can_split)
        example_skip("partitioning into equal sub-devices");

    cl_uint units, count;
    CHECK(clGetDeviceInfo(ex->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY,
                                              units < WANTED_PARTS ? 1 : units / WANTED_PARTS, 0};
    CHECK(clCreateSubDevices(ex->device, equally, MAX_PARTS, parts, &count));
    fprintf(stderr, "sub-devices: %u\n", count);
    return count;
}

/* Starts one share of the work, and does not wait for it. */
static void enqueue_share(struct example *ex, cl_command_queue queue, const cl_uint *starts, cl_uint *lengths,
                          size_t count) {
    size_t bytes = count * sizeof *starts;
    cl_mem in = example_buffer(ex, CL_MEM_READ_ONLY, bytes);
    cl_mem out = example_buffer(ex, CL_MEM_WRITE_ONLY, bytes);
    cl_kernel kernel = example_kernel(ex, "collatz");
    SET_ARG(kernel, 0, in);
    SET_ARG(kernel, 1, out);
    CHECK(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, bytes, starts, 0, NULL, NULL));
    for (size_t step = 0; step < ex->steps.value; step++)
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, bytes, lengths, 0, NULL, NULL));
    CHECK(clFlush(queue));
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"starting numbers", 4096, 1 << 26, 0},
                         .steps = {"launches on each sub-device", 1, 1000000, 0}};
    example_start(&ex, argc, argv);
    cl_device_id parts[MAX_PARTS];
    cl_uint part_count = split_device(&ex, parts);
    example_build(&ex, part_count, parts);

    size_t count = ex.size.value, bytes = count * sizeof(cl_uint);
    cl_uint *starts = example_alloc(&ex, bytes), *lengths = example_alloc(&ex, bytes);
    cl_uint *expected = example_alloc(&ex, bytes);
    for (size_t i = 0; i < count; i++) {
        starts[i] = i + 1;
        expected[i] = collatz_on_host(starts[i]);
    }

    cl_command_queue queues[MAX_PARTS];
    for (cl_uint i = 0; i < part_count; i++) {
        queues[i] = i == 0 ? ex.queue : example_queue(&ex, parts[i]);
        size_t first = count * i / part_count, end = count * (i + 1) / part_count;
        if (end > first)
            enqueue_share(&ex, queues[i], starts + first, lengths + first, end - first);
    }
    for (cl_uint i = 0; i < part_count; i++)
        CHECK(clFinish(queues[i]));

    example_compare(&ex, "lengths", lengths, expected, count, sizeof *lengths);
    int status = example_close(&ex);
    for (cl_uint i = 0; i < part_count; i++)
        CHECK(clReleaseDevice(parts[i]));
    return status;
}
