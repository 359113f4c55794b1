/* The shape of a buffer, image or allocation, as the call that made it gives it. */
#pragma once

#include "core/api/call.h"
#include "core/base/text.h"

enum memory_kind {
    MEMORY_BUFFER,
    MEMORY_SUB_BUFFER,
    MEMORY_IMAGE,
    MEMORY_PIPE,
    MEMORY_INTEROP,
    MEMORY_SVM,
    MEMORY_USM_HOST,
    MEMORY_USM_DEVICE,
    MEMORY_USM_SHARED,
    MEMORY_VARIABLE /* of program scope, to which the host has asked for a pointer */
};

struct memory {
    uint64_t id, parent;
    uint64_t root, offset; /* the object that owns the bytes (itself, unless it aliases), and where in it */
    uint64_t size;         /* for an image, from its first byte to its last */
    uint64_t flags;        /* with those that it inherits */
    uint64_t context, program; /* the second for a variable */
    enum memory_kind kind;
    bool has_device_address; /* a buffer of cl_ext_buffer_device_address, or a part of one */
    bool foreign; /* made with a flag or a property that cltape cannot interpret: its bytes may be anyone's */

    /* Images only. The extent counts as a region does: a 1D array's layers are its rows. Rows are packed,
     * unless the image is laid over a buffer. */
    uint32_t image_type, order, channel_type, pixel_size;
    uint64_t extent[3], row_pitch, slice_pitch;
};

/* The object that the one made by this call would alias, or 0. */
uint64_t memory_parent_of(const struct call *call);

/* Describes what a call that creates memory makes, from its inputs. `parent` may be NULL. False, with size 0,
 * if the size cannot be told: bad arguments, an unknown pixel format, mipmaps. */
bool memory_describe(const struct call *call, uint64_t id, const struct memory *parent, struct memory *out);

static inline bool memory_created_by(const struct api_function *function) {
    return function->operation == OP_ALLOCATE ||
           (function->operation == OP_CREATE && function->result == OBJECT_MEMORY);
}

static inline bool memory_is_allocation(const struct memory *memory) {
    return memory->kind >= MEMORY_SVM;
}

/* Whether a pointer that is stored in memory may lead a kernel to it. */
static inline bool memory_has_address(const struct memory *memory) {
    return memory_is_allocation(memory) || memory->has_device_address;
}

/* Whether the host reads and writes it with no call. */
static inline bool memory_is_fine_grained(const struct memory *memory) {
    return memory->kind == MEMORY_USM_HOST || memory->kind == MEMORY_USM_SHARED ||
           (memory->kind == MEMORY_SVM && (memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER));
}

/* Whether it starts with bytes that nothing wrote. */
static inline bool memory_starts_unwritten(const struct memory *memory) {
    return memory->size && memory->root == memory->id && !memory_is_fine_grained(memory) &&
           !memory->foreign && memory->kind != MEMORY_VARIABLE &&
           !(memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR));
}

/* Whether something other than a command may read or change its bytes at any time. */
static inline bool memory_is_exposed(const struct memory *memory) {
    return memory_is_fine_grained(memory) || memory->foreign || (memory->flags & CL_MEM_USE_HOST_PTR);
}

const char *memory_kind_name(enum memory_kind kind);

/* "buffer 7" */
struct text_short memory_name(enum memory_kind kind, uint64_t id);

/* The bytes in a pixel, or 0 for an unknown format. */
uint32_t memory_pixel_size(uint64_t order, uint64_t channel_type);

/* Where the pixel at this offset of an image lies. Returns how many dimensions the image has; 0 for other
 * memory. */
int memory_coordinates(const struct memory *memory, uint64_t offset, uint64_t coordinates[3]);
