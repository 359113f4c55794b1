/* Images made from padded host rows, then filled, written, mapped and read in part. */
#include "tests/programs/images.h"

enum { WIDTH = 64, X = 8, Y = 1, SIDE = 4 };

static void exercise(cl_mem_flags flags) {
    const struct image_kind *kind = &image_kinds[3];
    const size_t corner[3] = {X, Y, 0}, below[3] = {X, Y + SIDE, 0}, square[3] = {SIDE, SIDE, 1};
    cl_image_desc description = kind->description;
    description.image_row_pitch = 2 * WIDTH * PIXEL;
    struct image_rows rows = {test_guarded(2 * BYTES), description.image_row_pitch, 0};
    image_fill_rows(kind, rows, 1);
    cl_mem image = MAKE(clCreateImage, cl.context, flags, &image_format, &description, rows.start);

    cl_uint expected[COUNT], got[COUNT], patch[SIDE * SIDE];
    test_fill(expected, COUNT, 1);
    test_fill(patch, LENGTH(patch), 2);
    CL(clEnqueueFillImage(cl.queue, image, (cl_uint[]){1, 2, 3, 4}, corner, square, NO_EVENTS));
    CL(clEnqueueWriteImage(cl.queue, image, CL_TRUE, below, square, 0, 0, patch, NO_EVENTS));
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++) {
            expected[(Y + y) * WIDTH + X + x] = 0x04030201;
            expected[(Y + SIDE + y) * WIDTH + X + x] = patch[y * SIDE + x];
        }
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, below, square, 0, 0, got, NO_EVENTS));
    test_same(got, patch, sizeof patch);

    size_t pitch;
    char *mapped = MAKE(clEnqueueMapImage, cl.queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, below,
                        square, &pitch, NULL, NO_EVENTS);
    memset(mapped + pitch, 0, PIXEL);
    expected[(Y + SIDE + 1) * WIDTH + X] = 0;
    CL(clEnqueueUnmapMemObject(cl.queue, image, mapped, NO_EVENTS));

    image_advance(kind, image);
    for (size_t i = 0; i < COUNT; i++)
        expected[i] = test_step(expected[i]);
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, image_origin, kind->region, 0, 0, got, NO_EVENTS));
    test_same(got, expected, BYTES);
}

int main(void) {
    test_open();
    test_require_images();
    exercise(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR);
    exercise(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR);
    test_close();
}
