/* A two-dimensional image over a buffer, with rows wider than the image. */
#include "tests/programs/images.h"

int main(void) {
    test_open();
    test_require_extension("cl_khr_image2d_from_buffer");
    enum { WIDTH = 200, PITCH = 256, HEIGHT = COUNT / PITCH };
    cl_mem buffer = test_input(1);
    const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                       .image_width = WIDTH,
                                       .image_height = HEIGHT,
                                       .image_row_pitch = PITCH * PIXEL,
                                       .buffer = buffer};
    cl_mem image = MAKE(clCreateImage, cl.context, 0, &image_format, &description, NULL);
    test_advance(buffer, buffer);

    cl_uint rows[HEIGHT][WIDTH];
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, image_origin, (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, rows,
                          NO_EVENTS));
    cl_uint values[COUNT];
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    for (size_t y = 0; y < HEIGHT; y++)
        memcpy(values + y * PITCH, rows[y], sizeof rows[y]);
    test_expect(values, COUNT, 1, 1);
    test_close();
}
