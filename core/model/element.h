/* The type of the numbers in a piece of memory, and how two of them compare. */
#pragma once

#include "core/model/memory.h"
#include "core/model/rounding.h"

enum element_type {
    ELEMENT_BYTES, /* structs and unknown types */
    ELEMENT_CHAR,
    ELEMENT_UCHAR,
    ELEMENT_SHORT,
    ELEMENT_USHORT,
    ELEMENT_INT,
    ELEMENT_UINT,
    ELEMENT_LONG,
    ELEMENT_ULONG,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE
};

struct element {
    enum element_type type;
    uint32_t lanes;       /* of a vector, or channels of a pixel; at least 1 */
    bool normalized;      /* an integer that an image makes by rounding a float */
    enum packing packing; /* of the channels of a pixel that is one integer */
};

/* From an OpenCL C type such as "float4*" or "unsigned int". NULL and other names give ELEMENT_BYTES. */
struct element element_from_name(const char *name);
struct element element_from_image(const struct memory *image);

/* Whether values of a parameter's type, which may be NULL, can be or contain pointers. */
bool element_may_be_pointer(const char *type);

/* Of one lane. */
size_t element_size(struct element element);
const char *element_name(struct element element);

static inline bool element_is_float(struct element element) {
    return element.type >= ELEMENT_HALF;
}

/* `bytes` holds one lane, at any alignment. */
double element_value(struct element element, const void *bytes);
void element_print(struct buffer *out, struct element element, const void *bytes);

/* All lanes: "0.5" or "(1, 2)". Plain bytes, and too few of them, are "<0a0b>". */
void element_print_whole(struct buffer *out, struct element element, const void *bytes, size_t size);

/* How many representable values apart two lanes are. The two zeros are equal, and so are all NaNs; a NaN or
 * an infinity is UINT64_MAX from anything else. */
uint64_t element_distance(struct element element, const void *a, const void *b);

/* "float4" */
void element_print_type(struct buffer *out, struct element element);

/* Stores a number that is written as in C, as one lane. False if it is none, or the type cannot hold it. */
bool element_parse(struct element element, const char *text, void *bytes);
