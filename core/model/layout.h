/* How the bytes of a storage divide into numbers. */
#pragma once

#include "core/model/data_type.h"

struct layout {
    struct element element;
    bool padded;   /* a vector of three that takes the room of four, or a struct */
    uint64_t base; /* where element 0 lies in the root object; a copy may move it below 0, so it wraps */
    const struct data_type *aggregate; /* a struct or an array, in place of `element`; or NULL */
};

static inline struct layout layout_of(struct element element, uint64_t base) {
    return (struct layout){element, element.lanes == 3, .base = base};
}

static inline bool layout_is_known(const struct layout *layout) {
    return layout->aggregate || layout->element.type != ELEMENT_BYTES;
}

/* The bytes from one element to the next. */
uint64_t layout_stride(const struct layout *layout);

/* The number that holds a byte, which is counted from element 0. `path` is as for data_type_leaf(). */
struct leaf layout_leaf(const struct layout *layout, uint64_t offset, struct buffer *path);

/* Whether the padding of one is that of the other. */
bool layout_pads_alike(const struct layout *a, const struct layout *b);
