/* slices_of_buffer OFFSET: writes a buffer's first bytes and those at OFFSET, and reads an array of two
 * images that lie 1024 bytes apart in that buffer. */
#include "tests/programs/images.h"

enum { SIDE = 8, SLICE = SIDE * SIDE * PIXEL, PITCH = 1024 };

int main(int argc, char **argv) {
    static char host[2 * SLICE];
    CHECK(argc == 2);
    test_open();
    cl_mem buffer = test_buffer(0);
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D_ARRAY,
                          SIDE,
                          SIDE,
                          .image_array_size = 2,
                          .image_slice_pitch = PITCH,
                          .buffer = buffer};
    cl_mem image = MAKE(clCreateImage, cl.context, 0, &image_format, &desc, NULL);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, SLICE, host, NO_EVENTS));
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, strtoul(argv[1], NULL, 10), SLICE, host, NO_EVENTS));
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, (size_t[]){0, 0, 1}, (size_t[]){SIDE, SIDE, 1}, 0, 0,
                          host, NO_EVENTS));
}
