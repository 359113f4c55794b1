/* Erodes and dilates grey images of 8 and 16 bits: kernels chosen by depth, a new buffer for each pass, and
 * offset and strided copies.
 *
 * The image is cut from the middle of a larger picture. The two results are stacked in one buffer, then read
 * back side by side. */
#include "kernels/example.h"

#include <stdio.h>
#include <string.h>

enum { MARGIN = 3 };
enum { ERODE, DILATE, OPERATIONS };

static const char *const operation_names[OPERATIONS] = {"erode", "dilate"};

struct picture {
    size_t depth; /* bytes in a pixel */
    size_t pitch; /* bytes in a row */
    cl_uchar *bytes;
};

static struct picture create_picture(struct example *ex, size_t depth, size_t width, size_t height) {
    return (struct picture){depth, width * depth, example_alloc(ex, width * depth * height)};
}

static void *pixel_at(const struct picture *picture, size_t x, size_t y) {
    return picture->bytes + y * picture->pitch + x * picture->depth;
}

static unsigned pixel_value(const struct picture *picture, const void *pixel) {
    return picture->depth == 1 ? *(const cl_uchar *)pixel : *(const cl_ushort *)pixel;
}

/* Repeated passes pick the same pixel as one pass with a wider window. */
static const void *pick_on_host(const struct example *ex, const struct picture *source, int operation,
                                size_t x, size_t y) {
    size_t n = ex->size.value, radius = ex->steps.value;
    const void *best = pixel_at(source, MARGIN + x, MARGIN + y);
    for (size_t j = y > radius ? y - radius : 0; j <= y + radius && j < n; j++) {
        for (size_t i = x > radius ? x - radius : 0; i <= x + radius && i < n; i++) {
            const void *pixel = pixel_at(source, MARGIN + i, MARGIN + j);
            if ((pixel_value(source, pixel) > pixel_value(source, best)) == (operation == DILATE))
                best = pixel;
        }
    }
    return best;
}

static cl_mem apply(struct example *ex, int operation, size_t depth, cl_mem image) {
    char name[32];
    snprintf(name, sizeof name, "%s_%zu", operation_names[operation], 8 * depth);
    cl_kernel kernel = example_kernel(ex, name);
    size_t n = ex->size.value, pixels[] = {n, n};
    for (size_t pass = 0; pass < ex->steps.value; pass++) {
        cl_mem next = example_buffer(ex, CL_MEM_READ_WRITE, n * n * depth);
        SET_ARG(kernel, 0, image);
        SET_ARG(kernel, 1, next);
        CHECK(clEnqueueNDRangeKernel(ex->queue, kernel, 2, NULL, pixels, NULL, 0, NULL, NULL));
        image = next;
    }
    return image;
}

static void process(struct example *ex, const struct picture *source, struct picture *sheet) {
    size_t n = ex->size.value, depth = source->depth, row = n * depth, bytes = n * row;
    size_t corner[3] = {0}, inside_margin[3] = {MARGIN * depth, MARGIN, 0}, region[3] = {row, n, 1};

    cl_mem image = example_buffer(ex, CL_MEM_READ_ONLY, bytes);
    CHECK(clEnqueueWriteBufferRect(ex->queue, image, CL_TRUE, corner, inside_margin, region, row, 0,
                                   source->pitch, 0, source->bytes, 0, NULL, NULL));

    cl_mem stack = example_buffer(ex, CL_MEM_READ_WRITE, OPERATIONS * bytes);
    for (int operation = 0; operation < OPERATIONS; operation++) {
        cl_mem result = apply(ex, operation, depth, image);
        CHECK(clEnqueueCopyBuffer(ex->queue, result, stack, 0, operation * bytes, bytes, 0, NULL, NULL));
    }
    for (int operation = 0; operation < OPERATIONS; operation++) {
        size_t in_stack[3] = {0, operation * n, 0}, on_sheet[3] = {operation * row, 0, 0};
        CHECK(clEnqueueReadBufferRect(ex->queue, stack, CL_TRUE, in_stack, on_sheet, region, row, 0,
                                      sheet->pitch, 0, sheet->bytes, 0, NULL, NULL));
    }
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"side of the image", 48, 4096, 0}, .steps = {"passes", 3, 64, 0}};
    example_open(&ex, argc, argv);
    size_t n = ex.size.value, side = n + 2 * MARGIN, width = OPERATIONS * n;

    for (size_t depth = 1; depth <= 2; depth++) {
        struct picture source = create_picture(&ex, depth, side, side);
        for (size_t i = 0; i < side * source.pitch; i++)
            source.bytes[i] = example_random() >> 24;

        struct picture sheet = create_picture(&ex, depth, width, n);
        process(&ex, &source, &sheet);

        struct picture expected = create_picture(&ex, depth, width, n);
        for (size_t y = 0; y < n; y++)
            for (size_t x = 0; x < width; x++)
                memcpy(pixel_at(&expected, x, y), pick_on_host(&ex, &source, x / n, x % n, y), depth);
        example_compare(&ex, depth == 1 ? "8 bits" : "16 bits", sheet.bytes, expected.bytes, width * n,
                        depth);
    }
    return example_close(&ex);
}
