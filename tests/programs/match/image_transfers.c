/* Writes, copies and reads of all six kinds of image, with padded rows on the host. */
#include "tests/programs/images.h"

int main(void) {
    test_open();
    test_require_images();
    for (cl_uint i = 0; i < IMAGE_KINDS; i++) {
        const struct image_kind *kind = &image_kinds[i];
        cl_mem image = image_create(kind), copy = image_create(kind);
        struct image_rows from = image_padded_rows(kind), to = image_padded_rows(kind);
        image_fill_rows(kind, from, i);
        CL(clEnqueueWriteImage(cl.queue, image, i % 2, image_origin, kind->region, from.row_pitch,
                               from.slice_pitch, from.start, NO_EVENTS));
        image_advance(kind, image);
        if (kind->description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
            copy = image; /* PoCL 3.1 refuses to copy this kind. */
        else
            CL(clEnqueueCopyImage(cl.queue, image, copy, image_origin, image_origin, kind->region,
                                  NO_EVENTS));
        CL(clEnqueueReadImage(cl.queue, copy, i % 2, image_origin, kind->region, to.row_pitch, to.slice_pitch,
                              to.start, NO_EVENTS));
        CL(clFinish(cl.queue));
        image_expect_rows(kind, to, i, 1);
    }
    test_close();
}
