/* large_objects [stray]: uses the start of a large buffer and a corner of a large image. With `stray`, the
 * kernel also adds a value from the buffer's end, which nothing wrote. */
#include "tests/programs/common.h"

enum { SIDE = 4096, LARGE = SIDE * SIDE * sizeof(cl_uint) };

static const char SOURCE[] =
    TEST_PRELUDE "kernel void use(global uint *values, read_only image2d_t image, uint far) {\n"
                 "    int i = get_global_id(0);\n"
                 "    values[i] = STEP(read_imageui(image, (int2)(i, 0)).x, i) + (far ? values[far] : 0);\n"
                 "}\n";

int main(int argc, char **argv) {
    (void)argv;
    test_open();
    test_require_images();
    cl_mem values = MAKE(clCreateBuffer, cl.context, CL_MEM_ALLOC_HOST_PTR, LARGE, NULL);
    cl_mem image =
        MAKE(clCreateImage, cl.context, CL_MEM_READ_ONLY, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
             &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, SIDE, .image_height = SIDE}, NULL);
    cl_uint host[COUNT], far = argc > 1 ? SIDE * SIDE - 1 : 0;
    test_fill(host, COUNT, 1);
    CL(clEnqueueWriteImage(cl.queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){COUNT, 1, 1}, 0, 0, host,
                           NO_EVENTS));
    cl_kernel kernel = test_kernel(SOURCE, "", "use");
    test_set_buffers(kernel, values, image);
    ARG(kernel, 2, far);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, values, CL_TRUE, 0, BYTES, host, NO_EVENTS));
    CL(clReleaseKernel(kernel));
    CL(clReleaseMemObject(values));
    CL(clReleaseMemObject(image));
    test_close();
}
