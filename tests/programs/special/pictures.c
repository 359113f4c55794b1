/* usage: pictures plain|spotted|hostile|copied
 *
 * A launch fills a grid of 400 by 240 floats with zeros, and the program also makes a white image. With
 * `spotted`, the value at (281, 21) is 1. With `hostile`, that one is large and another is a NaN. With
 * `copied`, it only makes the same large buffer twice. */
#include "tests/programs/common.h"

enum { WIDTH = 400, HEIGHT = 240, SIDE = 8, LARGE = 16 << 20 };

static const char SOURCE[] =
    "kernel void paint(global float *grid, float spot, float other) {\n"
    "    size_t x = get_global_id(0), y = get_global_id(1);\n"
    "    grid[y * 400 + x] = x == 281 && y == 21 ? spot : x == 7 && y == 101 ? other : 0;\n"
    "}\n";

static void copy_twice(void) {
    void *bytes = malloc(LARGE);
    test_noise(bytes, LARGE, 1);
    for (int i = 0; i < 2; i++)
        MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, LARGE, bytes);
    free(bytes);
    test_try(1);
}

static void paint(float spot, float other) {
    static float values[HEIGHT][WIDTH];
    cl_uchar white[SIDE * SIDE * 4];
    cl_mem grid = MAKE(clCreateBuffer, cl.context, 0, sizeof values, NULL);
    cl_kernel kernel = test_kernel(SOURCE, "", "paint");
    ARG(kernel, 0, grid);
    ARG(kernel, 1, spot);
    ARG(kernel, 2, other);
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, NO_EVENTS));
    CL(clEnqueueReadBuffer(cl.queue, grid, CL_TRUE, 0, sizeof values, values, NO_EVENTS));
    MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
         &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, SIDE, .image_height = SIDE},
         memset(white, UINT8_MAX, sizeof white));
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    test_open();
    if (!strcmp(argv[1], "copied"))
        copy_twice();
    else if (!strcmp(argv[1], "hostile"))
        paint(1234567.9F, CL_NAN);
    else
        paint(strcmp(argv[1], "spotted") ? 0 : 1, 0);
    test_close();
}
