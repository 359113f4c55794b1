#include "core/model/memory.h"

#include <inttypes.h>
#include <stdio.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)

/* Vendors' flags from here up change what the host pointer means, as CL_MEM_EXT_HOST_PTR_QCOM does, or let
 * another device at the bytes. */
#define FOREIGN_FLAGS (UINT64_MAX << 28)

const char *memory_kind_name(enum memory_kind kind) {
    static const char *const NAMES[] = {"buffer", "sub_buffer", "image",      "pipe",       "interop",
                                        "svm",    "usm_host",   "usm_device", "usm_shared", "variable"};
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
    uint64_t row, slice, size;
    if (__builtin_mul_overflow(image->extent[0], image->pixel_size, &row) || desc[DESC_MIP_LEVELS] > 1)
        return false;
    image->row_pitch = parent && parent->row_pitch > row      ? parent->row_pitch
                       : parent && desc[DESC_ROW_PITCH] > row ? desc[DESC_ROW_PITCH]
                                                              : row;
    uint64_t given_slice = !parent                        ? 0
                           : parent->kind == MEMORY_IMAGE ? parent->slice_pitch
                                                          : desc[DESC_SLICE_PITCH];
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && parent && parent->kind != MEMORY_IMAGE && given_slice > row)
        image->row_pitch = given_slice;
    if (__builtin_mul_overflow(image->row_pitch, image->extent[1], &slice))
        return false;
    image->slice_pitch = image->extent[2] > 1 && given_slice > slice ? given_slice : slice;
    if (__builtin_mul_overflow(image->slice_pitch, image->extent[2], &size) || !slice || !size || !row)
        return false;
    image->size = size - (image->slice_pitch - slice) - (image->row_pitch - row);
    return true;
}

static enum memory_kind kind_made_by(const struct call *call) {
    switch (call->function->id) {
    case API_clCreateSubBuffer:
        return MEMORY_SUB_BUFFER;
    case API_clCreatePipe:
        return MEMORY_PIPE;
    case API_program_variable:
        return MEMORY_VARIABLE;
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

/* External memory and lists of devices come as properties. Those that only say where to
 * put the bytes are Intel's. */
static bool has_foreign_property(const struct value *properties) {
    enum { MEM_FLAGS = 0x10001, MEM_CHANNEL = 0x4213, ALLOC_FLAGS = 0x4195, BUFFER_LOCATION = 0x419E };
    for (size_t i = 0; i < value_items(properties); i += 2) {
        uint64_t key = properties->list[i];
        if (key != MEM_FLAGS && key != MEM_CHANNEL && key != ALLOC_FLAGS && key != BUFFER_LOCATION &&
            key != MEM_DEVICE_PRIVATE_ADDRESS)
            return true;
    }
    return properties->tag == VALUE_OPAQUE;
}

bool memory_describe(const struct call *call, uint64_t id, const struct memory *parent, struct memory *out) {
    *out = (struct memory){.id = id,
                           .root = id,
                           .flags = call_number(call, ROLE_FLAGS),
                           .context = parent ? parent->context : call_number(call, ROLE_CONTEXT),
                           .program = call_number(call, ROLE_PROGRAM),
                           .kind = kind_made_by(call)};
    uint64_t wants_address = parent && parent->has_device_address;
    value_property(call_input(call, ROLE_PROPERTIES), MEM_DEVICE_PRIVATE_ADDRESS, &wants_address);
    out->has_device_address = wants_address;
    out->foreign = (out->flags & FOREIGN_FLAGS) || has_foreign_property(call_input(call, ROLE_PROPERTIES)) ||
                   (parent && parent->foreign);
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

int memory_coordinates(const struct memory *memory, uint64_t offset, uint64_t coordinates[3]) {
    if (memory->kind != MEMORY_IMAGE || !memory->size)
        return 0;
    coordinates[0] = offset % memory->slice_pitch % memory->row_pitch / memory->pixel_size;
    coordinates[1] = offset % memory->slice_pitch / memory->row_pitch;
    coordinates[2] = offset / memory->slice_pitch;
    uint32_t type = memory->image_type;
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY   ? 3
           : type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2
                                                                                  : 1;
}
