/* Reads a 1D image array with a slice pitch that is greater than the row pitch. */
#include "tests/programs/common.h"

enum { WIDTH = 16, LAYERS = 4, ROW = WIDTH * 4 };

int main(void) {
    static char pixels[LAYERS * ROW], host[LAYERS * 4 * ROW];
    size_t origin[3] = {0}, region[3] = {WIDTH, LAYERS, 1};
    test_noise(pixels, sizeof pixels, 1);
    test_noise(host, sizeof host, 2); /* the padding, which is no part of the result */
    test_open();
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D_ARRAY, WIDTH, .image_array_size = LAYERS};
    cl_mem image = MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR,
                        &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &desc, pixels);
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, origin, region, 2 * ROW, 4 * ROW, host, NO_EVENTS));
    printf("layer 1 is at byte %td\n", (char *)memmem(host, sizeof host, pixels + ROW, ROW) - host);
}
