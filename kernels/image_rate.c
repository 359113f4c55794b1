/* Measures how fast images are sampled, by format, side and number of images. Sides and numbers double from
 * 1 up to the flags' values. Images are filled by mapping. A format that the device lacks is left out. */
#include "kernels/example.h"

#include <stdio.h>
#include <string.h>

enum { MAX_SIDE = 2048, MAX_IMAGES = 32, GROUP = 8 };

/* Each stores a random channel value and returns the number that it stands for. */
static double store_unorm8(void *channel) {
    return (*(cl_uchar *)channel = example_random() >> 24) / 255.0;
}

static double store_half(void *channel) {
    unsigned fraction = example_random() >> 22;
    *(cl_half *)channel = 0x3c00 | fraction;
    return 1 + fraction / 1024.0;
}

static double store_float(void *channel) {
    return *(cl_float *)channel = example_uniform(0, 1);
}

static const struct format {
    const char *name;
    cl_image_format layout;
    size_t channels, channel_size;
    double (*store)(void *channel);
} formats[] = {
    {"R8", {CL_R, CL_UNORM_INT8}, 1, 1, store_unorm8},
    {"RG8", {CL_RG, CL_UNORM_INT8}, 2, 1, store_unorm8},
    {"RGBA8", {CL_RGBA, CL_UNORM_INT8}, 4, 1, store_unorm8},
    {"R32F", {CL_R, CL_FLOAT}, 1, 4, store_float},
    {"RGBA16F", {CL_RGBA, CL_HALF_FLOAT}, 4, 2, store_half},
    {"RGBA32F", {CL_RGBA, CL_FLOAT}, 4, 4, store_float},
};

static bool is_supported(struct example *ex, const struct format *format) {
    cl_uint count;
    CHECK(clGetSupportedImageFormats(ex->context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count));
    cl_image_format *supported = example_alloc(ex, count * sizeof *supported);
    CHECK(clGetSupportedImageFormats(ex->context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, count, supported,
                                     NULL));
    for (cl_uint i = 0; i < count; i++)
        if (memcmp(&supported[i], &format->layout, sizeof *supported) == 0)
            return true;
    return false;
}

/* Returns a new image of random texels, and adds their channels to expected. */
static cl_mem create_image(struct example *ex, const struct format *format, size_t side, double *expected) {
    cl_int status;
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = side, .image_height = side};
    cl_mem image = clCreateImage(ex->context, CL_MEM_READ_ONLY, &format->layout, &shape, NULL, &status);
    CHECK(status);

    size_t corner[3] = {0}, region[3] = {side, side, 1}, pitch;
    char *rows = clEnqueueMapImage(ex->queue, image, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, corner, region,
                                   &pitch, NULL, 0, NULL, NULL, &status);
    CHECK(status);
    for (size_t y = 0; y < side; y++)
        for (size_t i = 0; i < side * format->channels; i++)
            expected[y * side + i / format->channels] +=
                format->store(rows + y * pitch + i * format->channel_size);
    CHECK(clEnqueueUnmapMemObject(ex->queue, image, rows, 0, NULL, NULL));
    return image;
}

/* sums and expected have room for the largest side. */
static void measure(struct example *ex, cl_kernel kernel, const struct format *format, size_t side,
                    size_t count, float *sums, double *expected) {
    size_t texels = side * side, bytes = texels * sizeof *sums;
    memset(expected, 0, texels * sizeof *expected);
    cl_mem images[MAX_IMAGES];
    for (size_t i = 0; i < count; i++)
        images[i] = create_image(ex, format, side, expected);

    cl_int status;
    cl_mem sums_buffer = clCreateBuffer(ex->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    CHECK(status);
    cl_float4 weights = {{0}};
    for (size_t i = 0; i < format->channels; i++)
        weights.s[i] = 1;
    SET_ARG(kernel, 1, weights);
    SET_ARG(kernel, 3, sums_buffer);

    size_t rounded = (side + GROUP - 1) / GROUP * GROUP, global[] = {rounded, rounded},
           local[] = {GROUP, GROUP};
    cl_event events[MAX_IMAGES];
    for (size_t i = 0; i < count; i++) {
        cl_int first = i == 0;
        SET_ARG(kernel, 0, images[i]);
        SET_ARG(kernel, 2, first);
        CHECK(clEnqueueNDRangeKernel(ex->queue, kernel, 2, NULL, global, local, 0, NULL, &events[i]));
    }
    CHECK(clEnqueueReadBuffer(ex->queue, sums_buffer, CL_TRUE, 0, bytes, sums, 0, NULL, NULL));
    CHECK(clReleaseMemObject(sums_buffer));

    double seconds = 0, sampled = (double)(count * texels * format->channels * format->channel_size);
    for (size_t i = 0; i < count; i++) {
        seconds += example_seconds(events[i]);
        CHECK(clReleaseMemObject(images[i]));
    }
    char label[80];
    snprintf(label, sizeof label, "%zu of %s %zux%zu", count, format->name, side, side);
    example_compare_floats(ex, label, sums, expected, texels, 1e-5);
    if (seconds > 0)
        fprintf(stderr, "%s: %.3g GB/s\n", label, sampled / seconds * 1e-9);
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"largest side", 16, MAX_SIDE, 0},
                         .steps = {"most images", 2, MAX_IMAGES, 0},
                         .queue_properties = CL_QUEUE_PROFILING_ENABLE};
    example_start(&ex, argc, argv);
    cl_bool has_images;
    CHECK(clGetDeviceInfo(ex.device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL));
    if (!has_images)
        example_skip("images");
    example_build(&ex, 1, &ex.device);

    cl_kernel kernel = example_kernel(&ex, "sample");
    size_t texels = ex.size.value * ex.size.value;
    float *sums = example_alloc(&ex, texels * sizeof *sums);
    double *expected = example_alloc(&ex, texels * sizeof *expected);
    for (const struct format *format = formats; format < formats + COUNT(formats); format++) {
        if (!is_supported(&ex, format)) {
            printf("%s: not on this device\n", format->name);
            continue;
        }
        for (size_t side = 1; side <= ex.size.value; side *= 2)
            for (size_t count = 1; count <= ex.steps.value; count *= 2)
                measure(&ex, kernel, format, side, count, sums, expected);
    }
    return example_close(&ex);
}
