#include "tests/programs/images.h"

const struct image_kind image_kinds[IMAGE_KINDS] = {
    {{.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = COUNT}, {COUNT, 1, 1}},
    {{.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = COUNT}, {COUNT, 1, 1}},
    {{.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 256, .image_array_size = 4}, {256, 4, 1}},
    {{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 16}, {64, 16, 1}},
    {{.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY, .image_width = 32, .image_height = 8, .image_array_size = 4},
     {32, 8, 4}},
    {{.image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 16, .image_height = 8, .image_depth = 8},
     {16, 8, 8}},
};
const cl_image_format image_format = {CL_RGBA, CL_UNSIGNED_INT8};
const size_t image_origin[3];

static bool is_1d_array(const struct image_kind *kind) {
    return kind->description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

static size_t row_offset(const struct image_kind *kind, struct image_rows rows, size_t row) {
    if (is_1d_array(kind))
        return row * rows.slice_pitch;
    return row / kind->region[1] * rows.slice_pitch + row % kind->region[1] * rows.row_pitch;
}

cl_mem image_create(const struct image_kind *kind) {
    cl_image_desc description = kind->description;
    if (description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        description.buffer = test_buffer(CL_MEM_READ_WRITE);
    return MAKE(clCreateImage, cl.context, CL_MEM_READ_WRITE, &image_format, &description, NULL);
}

struct image_rows image_padded_rows(const struct image_kind *kind) {
    size_t width = kind->region[0];
    struct image_rows rows = {.row_pitch = (width + 3) * PIXEL};
    if (is_1d_array(kind))
        rows.slice_pitch = rows.row_pitch;
    else if (kind->region[2] > 1)
        rows.slice_pitch = rows.row_pitch * (kind->region[1] + 1);
    rows.start = test_guarded(row_offset(kind, rows, COUNT / width - 1) + width * PIXEL);
    return rows;
}

void image_fill_rows(const struct image_kind *kind, struct image_rows rows, cl_uint seed) {
    cl_uint packed[COUNT];
    test_fill(packed, COUNT, seed);
    for (size_t row = 0, width = kind->region[0]; row < COUNT / width; row++)
        memcpy(rows.start + row_offset(kind, rows, row), packed + row * width, width * PIXEL);
}

void image_expect_rows(const struct image_kind *kind, struct image_rows rows, cl_uint seed, int steps) {
    cl_uint packed[COUNT];
    for (size_t row = 0, width = kind->region[0]; row < COUNT / width; row++)
        memcpy(packed + row * width, rows.start + row_offset(kind, rows, row), width * PIXEL);
    test_expect(packed, COUNT, seed, steps);
}

void image_advance(const struct image_kind *kind, cl_mem image) {
    /* PoCL 3.1 crashes in a copy from this kind of image to a buffer. */
    if (kind->description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        cl_mem backing = INFO(cl_mem, clGetImageInfo, image, CL_IMAGE_BUFFER);
        test_advance(backing, backing);
        return;
    }
    cl_mem buffer = test_buffer(0);
    /* NVIDIA's driver refuses copies between a 1D array and a buffer. */
    if (is_1d_array(kind) && test_device_says(CL_DEVICE_VENDOR, "NVIDIA")) {
        cl_uint pixels[COUNT];
        CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, image_origin, kind->region, 0, 0, pixels, NO_EVENTS));
        CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, pixels, NO_EVENTS));
        test_advance(buffer, buffer);
        CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, pixels, NO_EVENTS));
        CL(clEnqueueWriteImage(cl.queue, image, CL_TRUE, image_origin, kind->region, 0, 0, pixels,
                               NO_EVENTS));
    } else {
        CL(clEnqueueCopyImageToBuffer(cl.queue, image, buffer, image_origin, kind->region, 0, NO_EVENTS));
        test_advance(buffer, buffer);
        CL(clEnqueueCopyBufferToImage(cl.queue, buffer, image, 0, image_origin, kind->region, NO_EVENTS));
    }
    CL(clReleaseMemObject(buffer));
}
