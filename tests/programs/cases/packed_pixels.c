/* Has a kernel make pixels of 5, 6 and 5 bits, copies them into an image of that format, and reads it.
 * -DGREEN=N adds to their green. */
#include "tests/programs/common.h"

static const char SOURCE[] = "#ifndef GREEN\n#define GREEN 0\n#endif\n"
                             "kernel void paint(global ushort *pixels) { pixels[get_global_id(0)] = 3 << 11 "
                             "| (20 + GREEN) << 5 | 5; }\n";

int main(void) {
    cl_ushort host[64];
    size_t origin[] = {0, 0, 0}, region[] = {8, 8, 1};
    cl_int status;
    test_open();
    cl_mem image = clCreateImage2D(cl.context, 0, &(cl_image_format){CL_RGB, CL_UNORM_SHORT_565}, 8, 8, 0,
                                   NULL, &status);
    test_require(status == CL_SUCCESS, "images of CL_UNORM_SHORT_565");
    cl_kernel paint = test_kernel(SOURCE, "", "paint");
    cl_mem pixels = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(paint, 0, pixels);
    test_launch(cl.queue, paint, LENGTH(host), NO_EVENTS);
    CL(clEnqueueCopyBufferToImage(cl.queue, pixels, image, 0, origin, region, NO_EVENTS));
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, origin, region, 0, 0, host, NO_EVENTS));
}
