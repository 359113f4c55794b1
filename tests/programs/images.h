/* The six kinds of image, each of COUNT pixels of four bytes. */
#ifndef TESTS_PROGRAMS_IMAGES_H
#define TESTS_PROGRAMS_IMAGES_H

#include "tests/programs/common.h"

enum { IMAGE_KINDS = 6, PIXEL = 4 };

struct image_kind {
    cl_image_desc description;
    size_t region[3];
};

/* Host memory that holds an image's rows, with the pitches as OpenCL takes and gives them. */
struct image_rows {
    char *start;
    size_t row_pitch, slice_pitch;
};

extern const struct image_kind image_kinds[IMAGE_KINDS];
extern const cl_image_format image_format;
extern const size_t image_origin[3];

/* An image that nothing wrote. */
cl_mem image_create(const struct image_kind *kind);
/* Padded rows, of which the last ends at unreadable memory. */
struct image_rows image_padded_rows(const struct image_kind *kind);
/* Puts the seed's values into the rows, and checks for them. */
void image_fill_rows(const struct image_kind *kind, struct image_rows rows, cl_uint seed);
void image_expect_rows(const struct image_kind *kind, struct image_rows rows, cl_uint seed, int steps);
/* Takes every pixel one step further, by way of a buffer. */
void image_advance(const struct image_kind *kind, cl_mem image);

#endif
