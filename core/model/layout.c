#include "core/model/layout.h"

uint64_t layout_stride(const struct layout *layout) {
    return layout->aggregate ? layout->aggregate->size
                             : element_size(layout->element) * (layout->element.lanes + layout->padded);
}

struct leaf layout_leaf(const struct layout *layout, uint64_t offset, struct buffer *path) {
    /* A copy may have put bytes before element 0. */
    int64_t stride = (int64_t)layout_stride(layout);
    offset = (int64_t)offset < 0 ? (uint64_t)((int64_t)offset % stride + stride) : offset;
    if (layout->aggregate)
        return data_type_leaf(layout->aggregate, offset, path);
    size_t size = element_size(layout->element);
    uint32_t lane = offset % stride / size;
    if (path)
        data_type_print_lane(path, layout->element, lane);
    return (struct leaf){layout->element, lane, offset % size, .is_padding = lane >= layout->element.lanes};
}

bool layout_pads_alike(const struct layout *a, const struct layout *b) {
    return a->padded == b->padded &&
           (a->aggregate == b->aggregate || data_type_equal(a->aggregate, b->aggregate));
}
