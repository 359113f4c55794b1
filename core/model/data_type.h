/* A type of OpenCL C as it lies in memory: which number each byte belongs to, and what that is called. */
#pragma once

#include "core/model/element.h"

enum type_kind {
    TYPE_NUMBER, /* a scalar or a vector; or plain bytes, such as a union */
    TYPE_ARRAY,
    TYPE_STRUCT
};

struct field {
    char *name;
    uint64_t offset;
    const struct data_type *type;
};

struct data_type {
    enum type_kind kind;
    char *name;
    uint64_t size;                /* with its padding; never 0 */
    struct element element;       /* plain bytes, unless it is a number */
    const struct data_type *item; /* of an array */
    struct buffer fields;         /* struct field, in the order of memory */
    unsigned depth;
};

/* One number within a type, or one byte of padding. */
struct leaf {
    struct element element;
    uint32_t lane, into;       /* `into`: how many of its bytes lie before the one that was asked for */
    bool is_padding;           /* which the fourth lane of a vector of three is too */
    const struct field *field; /* the innermost, or NULL */
};

/* The number that holds a byte of an array of this type. `path`, unless NULL, gets its place within its item:
 * ".velocity.y". */
struct leaf data_type_leaf(const struct data_type *type, uint64_t offset, struct buffer *path);

/* ".y" or ".s7", or nothing for a scalar. */
void data_type_print_lane(struct buffer *out, struct element element, uint32_t lane);

/* "0.5", "(1, 2)" or "{count=3, scale=(1, 2)}". */
void data_type_print(struct buffer *out, const struct data_type *type, const void *bytes);

/* Whether the two have the same numbers in the same places. Either may be NULL. */
bool data_type_equal(const struct data_type *a, const struct data_type *b);
