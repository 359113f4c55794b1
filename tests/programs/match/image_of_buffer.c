/* An image aliases the buffer that backs it. */
#include "tests/programs/images.h"

int main(void) {
    test_open();
    test_require_images();
    const struct image_kind *kind = &image_kinds[1];
    cl_image_desc description = kind->description;
    description.buffer = test_input(1);
    cl_mem image = MAKE(clCreateImage, cl.context, 0, &image_format, &description, NULL);

    cl_uint values[COUNT];
    test_advance(description.buffer, description.buffer);
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, image_origin, kind->region, 0, 0, values, NO_EVENTS));
    test_expect(values, COUNT, 1, 1);

    test_fill(values, COUNT, 2);
    CL(clEnqueueWriteImage(cl.queue, image, CL_TRUE, image_origin, kind->region, 0, 0, values, NO_EVENTS));
    test_advance(description.buffer, description.buffer);
    test_expect_buffer(description.buffer, 2, 1);
    test_close();
}
