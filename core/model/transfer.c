#include "core/model/transfer.h"

#define HOST_LIMIT ((uint64_t)1 << 48)

struct side {
    enum api_role object, offset, origin, row_pitch, slice_pitch;
};

static const struct side SRC = {ROLE_SRC, ROLE_SRC_OFFSET, ROLE_SRC_ORIGIN, ROLE_SRC_ROW_PITCH,
                                ROLE_SRC_SLICE_PITCH};
static const struct side DST = {ROLE_DST, ROLE_DST_OFFSET, ROLE_DST_ORIGIN, ROLE_DST_ROW_PITCH,
                                ROLE_DST_SLICE_PITCH};

uint64_t transfer_memory(const struct call *call, enum api_role side) {
    const struct value *value = call_input(call, side);
    return value->tag == VALUE_LIST ? value_item(value, 0) : value_as_number(value);
}

struct region transfer_whole(const struct memory *memory) {
    if (memory->kind != MEMORY_IMAGE || !memory->size)
        return region_linear(memory->id, 0, memory->size);
    return (struct region){memory->id,
                           0,
                           memory->extent[0] * memory->pixel_size,
                           memory->extent[1],
                           memory->extent[2],
                           memory->row_pitch,
                           memory->slice_pitch};
}

struct region transfer_on_host(const struct region *in_object, const struct memory *memory,
                               uint64_t row_pitch, uint64_t slice_pitch) {
    struct region host = {.width = in_object->width, .rows = in_object->rows, .slices = in_object->slices};
    host.row_pitch = row_pitch ? row_pitch : host.width;
    if (memory && memory->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        host.row_pitch = slice_pitch;
    host.slice_pitch = slice_pitch ? slice_pitch : host.row_pitch * host.rows;
    return host;
}

static bool add_product(uint64_t *sum, uint64_t a, uint64_t b) {
    return !__builtin_mul_overflow(a, b, &a) && !__builtin_add_overflow(*sum, a, sum);
}

/* `image` is the image that a transfer of pixels involves, on either side. */
static bool describe_side(const struct call *call, const struct side *side, const struct memory *memory,
                          const struct memory *image, const struct region *shape, struct region *out) {
    const struct value *origin = call_input(call, side->origin);
    bool in_image = image && memory && memory->kind == MEMORY_IMAGE;
    if (in_image) {
        *out = *shape;
        out->row_pitch = memory->row_pitch;
        out->slice_pitch = memory->slice_pitch;
        for (int i = 0; i < 3; i++) {
            uint64_t count = value_item(call_input(call, ROLE_REGION), i);
            if (count > memory->extent[i] || value_item(origin, i) > memory->extent[i] - count)
                return false;
        }
    } else {
        *out = transfer_on_host(shape, image, call_number(call, side->row_pitch),
                                call_number(call, side->slice_pitch));
    }
    out->memory = memory ? memory->id : 0;
    out->offset = call_number(call, side->offset) + value_item(call_input(call, side->object), 1);
    return add_product(&out->offset, value_item(origin, 0), in_image ? memory->pixel_size : 1) &&
           add_product(&out->offset, value_item(origin, 1), out->row_pitch) &&
           add_product(&out->offset, value_item(origin, 2), out->slice_pitch) &&
           region_fits(out, memory ? memory->size : HOST_LIMIT);
}

bool transfer_describe(const struct call *call, const struct memory *src, const struct memory *dst,
                       struct transfer *out) {
    const struct memory *image = NULL;
    if (call->function->flags & API_PIXELS) {
        image = src && src->kind == MEMORY_IMAGE ? src : dst;
        if (!image || image->kind != MEMORY_IMAGE)
            return false;
    }
    struct region shape = region_linear(0, 0, call_number(call, ROLE_SIZE));
    if (api_position(call->function, ROLE_REGION) >= 0) {
        const struct value *region = call_input(call, ROLE_REGION);
        shape = (struct region){.rows = value_item(region, 1), .slices = value_item(region, 2)};
        if (!add_product(&shape.width, value_item(region, 0), image ? image->pixel_size : 1))
            return false;
    }
    return describe_side(call, &SRC, src, image, &shape, &out->src) &&
           describe_side(call, &DST, dst, image, &shape, &out->dst);
}

uint64_t transfer_other_layer_pitch(const struct call *call, const struct memory *image,
                                    const struct region *on_host) {
    uint64_t row_pitch = call_number(call, ROLE_SRC_ROW_PITCH) | call_number(call, ROLE_DST_ROW_PITCH) |
                         value_item(call_input(call, ROLE_DESC), DESC_ROW_PITCH);
    row_pitch = row_pitch ? row_pitch : on_host->width;
    return image && image->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY && on_host->rows > 1 &&
                   row_pitch != on_host->row_pitch
               ? row_pitch
               : 0;
}

bool transfer_describe_initial(const struct call *call, const struct memory *created, struct transfer *out) {
    if (!call_has(call, ROLE_HOST_PTR) || created->parent || created->foreign || !created->size ||
        !(created->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return false;
    const struct value *desc = call_input(call, ROLE_DESC);
    out->dst = transfer_whole(created);
    out->src = transfer_on_host(&out->dst, created,
                                call_number(call, ROLE_SRC_ROW_PITCH) | value_item(desc, DESC_ROW_PITCH),
                                call_number(call, ROLE_SRC_SLICE_PITCH) | value_item(desc, DESC_SLICE_PITCH));
    return region_fits(&out->src, HOST_LIMIT);
}

void transfer_drop_initial(struct call *call, uint64_t desc[DESC_COUNT]) {
    for (int i = 0; i < DESC_COUNT; i++)
        desc[i] =
            i == DESC_ROW_PITCH || i == DESC_SLICE_PITCH ? 0 : value_item(call_input(call, ROLE_DESC), i);
    call_set(call, ROLE_DESC, value_list(desc, DESC_COUNT));
    call_set(call, ROLE_FLAGS,
             value_number(call_number(call, ROLE_FLAGS) & ~(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)));
    call_set(call, ROLE_HOST_PTR, VALUE_OF_NULL);
    call_set(call, ROLE_SRC_ROW_PITCH, value_number(0));
    call_set(call, ROLE_SRC_SLICE_PITCH, value_number(0));
}
