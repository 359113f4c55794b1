#include "core/memory.h"

#include <inttypes.h>
#include <stdio.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)

const char *memory_kind_name(enum memory_kind kind) {
    static const char *const NAMES[] = {"buffer", "sub_buffer", "image",      "pipe",      "interop",
                                        "svm",    "usm_host",   "usm_device", "usm_shared"};
    return NAMES[kind];
}

struct text_short memory_name(enum memory_kind kind, uint64_t id) {
    struct text_short name;
    snprintf(name.text, sizeof name.text, "%s %" PRIu64, memory_kind_name(kind), id);
    return name;
}

uint32_t memory_pixel_size(uint64_t order, uint64_t channel_type) {
    static const struct {
        uint16_t order, channels;
    } ORDERS[] = {{CL_R, 1},    {CL_A, 1},     {CL_INTENSITY, 1}, {CL_LUMINANCE, 1}, {CL_DEPTH, 1},
                  {CL_RG, 2},   {CL_RA, 2},    {CL_Rx, 2},        {CL_RGB, 3},       {CL_RGx, 3},
                  {CL_sRGB, 3}, {CL_RGBA, 4},  {CL_BGRA, 4},      {CL_ARGB, 4},      {CL_ABGR, 4},
                  {CL_RGBx, 4}, {CL_sRGBx, 4}, {CL_sRGBA, 4},     {CL_sBGRA, 4}};
    static const struct {
        uint16_t type, bytes;
        bool packed;
    } TYPES[] = {
        {CL_SNORM_INT8, 1, false},       {CL_UNORM_INT8, 1, false},     {CL_SIGNED_INT8, 1, false},
        {CL_UNSIGNED_INT8, 1, false},    {CL_SNORM_INT16, 2, false},    {CL_UNORM_INT16, 2, false},
        {CL_SIGNED_INT16, 2, false},     {CL_UNSIGNED_INT16, 2, false}, {CL_HALF_FLOAT, 2, false},
        {CL_SIGNED_INT32, 4, false},     {CL_UNSIGNED_INT32, 4, false}, {CL_FLOAT, 4, false},
        {CL_UNORM_SHORT_565, 2, true},   {CL_UNORM_SHORT_555, 2, true}, {CL_UNORM_INT_101010, 4, true},
        {CL_UNORM_INT_101010_2, 4, true}};
    for (size_t t = 0; t < COUNT_OF(TYPES); t++)
        for (size_t o = 0; TYPES[t].type == channel_type && o < COUNT_OF(ORDERS); o++)
            if (ORDERS[o].order == order)
                return TYPES[t].bytes * (TYPES[t].packed ? 1 : ORDERS[o].channels);
    return 0;
}

uint64_t memory_parent_of(const struct call *call) {
    if (call_has(call, ROLE_PARENT))
        return call_number(call, ROLE_PARENT);
    if (value_item(call_input(call, ROLE_DESC), DESC_MEMORY))
        return value_item(call_input(call, ROLE_DESC), DESC_MEMORY);
    /* A buffer that uses an SVM allocation as its host memory shares that allocation's bytes. */
    return call_number(call, ROLE_FLAGS) & CL_MEM_USE_HOST_PTR
               ? value_item(call_input(call, ROLE_HOST_PTR), 0)
               : 0;
}

static bool describe_image(const struct call *call, const struct memory *parent, struct memory *image) {
    uint64_t desc[DESC_COUNT];
    for (int i = 0; i < DESC_COUNT; i++)
        desc[i] = value_item(call_input(call, ROLE_DESC), i);
    if (call_has(call, ROLE_WIDTH)) {
        desc[DESC_TYPE] = call_has(call, ROLE_DEPTH) ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
        desc[DESC_WIDTH] = call_number(call, ROLE_WIDTH);
        desc[DESC_HEIGHT] = call_number(call, ROLE_HEIGHT);
        desc[DESC_DEPTH] = call_number(call, ROLE_DEPTH);
    }
    uint64_t type = image->image_type = desc[DESC_TYPE];
    bool linear = type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    image->order = value_item(call_input(call, ROLE_FORMAT), 0);
    image->channel_type = value_item(call_input(call, ROLE_FORMAT), 1);
    image->pixel_size = memory_pixel_size(image->order, image->channel_type);
    image->extent[0] = desc[DESC_WIDTH];
    image->extent[1] = linear ? 1 : desc[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? DESC_ARRAY_SIZE : DESC_HEIGHT];
    image->extent[2] = type == CL_MEM_OBJECT_IMAGE3D         ? desc[DESC_DEPTH]
                       : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? desc[DESC_ARRAY_SIZE]
                                                             : 1;
    uint64_t row, size;
    if (__builtin_mul_overflow(image->extent[0], image->pixel_size, &row) || desc[DESC_MIP_LEVELS] > 1)
        return false;
    image->row_pitch = parent && parent->row_pitch > row      ? parent->row_pitch
                       : parent && desc[DESC_ROW_PITCH] > row ? desc[DESC_ROW_PITCH]
                                                              : row;
    if (__builtin_mul_overflow(image->row_pitch, image->extent[1], &image->slice_pitch) ||
        __builtin_mul_overflow(image->slice_pitch, image->extent[2], &size) || !size || !row)
        return false;
    image->size = size - (image->row_pitch - row);
    return true;
}

static enum memory_kind kind_made_by(const struct call *call) {
    switch (call->function->id) {
    case API_clCreateSubBuffer:
        return MEMORY_SUB_BUFFER;
    case API_clCreatePipe:
        return MEMORY_PIPE;
    case API_clSVMAlloc:
        return MEMORY_SVM;
    case API_clHostMemAllocINTEL:
        return MEMORY_USM_HOST;
    case API_clDeviceMemAllocINTEL:
        return MEMORY_USM_DEVICE;
    case API_clSharedMemAllocINTEL:
        return MEMORY_USM_SHARED;
    default:
        if (call->function->flags & API_INTEROP)
            return MEMORY_INTEROP;
        return api_position(call->function, ROLE_FORMAT) >= 0 ? MEMORY_IMAGE : MEMORY_BUFFER;
    }
}

bool memory_describe(const struct call *call, uint64_t id, const struct memory *parent, struct memory *out) {
    *out = (struct memory){
        .id = id, .root = id, .flags = call_number(call, ROLE_FLAGS), .kind = kind_made_by(call)};
    const struct value *region = call_input(call, ROLE_REGION);
    if (parent) {
        out->parent = parent->id;
        out->root = parent->root;
        out->offset = parent->offset + value_item(region, 0) + value_item(call_input(call, ROLE_HOST_PTR), 1);
        out->flags |= parent->flags & CL_MEM_USE_HOST_PTR;
        out->flags |= out->flags & KERNEL_ACCESS ? 0 : parent->flags & KERNEL_ACCESS;
        out->flags |= out->flags & HOST_ACCESS ? 0 : parent->flags & HOST_ACCESS;
    }
    if (out->kind == MEMORY_IMAGE)
        return describe_image(call, parent, out);
    out->size = out->kind == MEMORY_SUB_BUFFER ? value_item(region, 1) : call_number(call, ROLE_SIZE);
    return out->size || out->kind == MEMORY_PIPE;
}
