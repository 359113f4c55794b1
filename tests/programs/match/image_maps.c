/* Write and read maps of all six kinds of image, at whatever pitches the driver picks. */
#include "tests/programs/images.h"

static struct image_rows map(const struct image_kind *kind, cl_mem image, cl_map_flags flags) {
    struct image_rows rows = {0};
    rows.start = MAKE(clEnqueueMapImage, cl.queue, image, CL_TRUE, flags, image_origin, kind->region,
                      &rows.row_pitch, &rows.slice_pitch, NO_EVENTS);
    return rows;
}

int main(void) {
    test_open();
    test_require_images();
    for (cl_uint i = 0; i < IMAGE_KINDS; i++) {
        const struct image_kind *kind = &image_kinds[i];
        cl_mem image = image_create(kind);
        struct image_rows rows = map(kind, image, CL_MAP_WRITE_INVALIDATE_REGION);
        image_fill_rows(kind, rows, i);
        CL(clEnqueueUnmapMemObject(cl.queue, image, rows.start, NO_EVENTS));
        image_advance(kind, image);
        rows = map(kind, image, CL_MAP_READ);
        image_expect_rows(kind, rows, i, 1);
        CL(clEnqueueUnmapMemObject(cl.queue, image, rows.start, NO_EVENTS));
    }
    test_close();
}
