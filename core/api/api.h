/* The OpenCL API as data. The tables are generated from core/api/opencl.api. */
#pragma once

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define API_MAX_PARAMETERS 16

struct value;

/* Of cl_ext_buffer_device_address, which older headers lack. */
enum { MEM_DEVICE_PRIVATE_ADDRESS = 0x5000, MEM_DEVICE_ADDRESS, KERNEL_EXEC_INFO_DEVICE_PTRS };

struct api_constant {
    int64_t value;
    const char *name;
};

#include "core/api_ids.h"
#include "core/base/buffer.h"

typedef void(CL_CALLBACK *api_error_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *api_context_callback)(cl_context, void *);
typedef void(CL_CALLBACK *api_memory_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *api_program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *api_event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *api_free_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void(CL_CALLBACK *api_native_function)(void *);

/* Objects are numbered from 1 within their type. An event has the id of the call that made it. SVM and USM
 * allocations count as memory. These numbers are stored in traces. */
enum api_object {
    OBJECT_NONE,
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_COMMAND_BUFFER,
    OBJECT_COUNT
};

/* Stands for a handle that no recorded call returned. NULL is 0. */
#define ID_UNKNOWN UINT64_MAX

/* How a parameter is stored as a struct value. A NULL pointer is always VALUE_NULL, and a pointer that could
 * not be followed VALUE_OPAQUE. */
enum api_kind {
    KIND_NUMBER,
    KIND_SIGNED,
    KIND_ENUM,
    KIND_BITS,
    KIND_HANDLE,      /* an id */
    KIND_HANDLES,     /* list of ids */
    KIND_SIZES,       /* list */
    KIND_STRING,      /* bytes, with no NUL */
    KIND_STRINGS,     /* bytes, a NUL after each string */
    KIND_BYTES,       /* bytes */
    KIND_COLOR,       /* bytes: 16, or 4 for a depth image */
    KIND_PROPERTIES,  /* list of keys and values, with no terminator; a platform is its id */
    KIND_PARTITION,   /* list, with its terminators */
    KIND_FORMAT,      /* list: channel order, channel type */
    KIND_IMAGE_DESC,  /* list: enum image_desc_field */
    KIND_POINTER,     /* list: allocation, offset; opaque for host memory */
    KIND_POINTERS,    /* list of such pairs; (0, 0) is NULL and (ID_UNKNOWN, 0) host memory */
    KIND_MAPPING,     /* the id of the map call that gave the pointer */
    KIND_ARGUMENT,    /* bytes, or a list for a handle: enum api_object, id */
    KIND_EXEC_INFO,   /* as KIND_POINTERS for a list of pointers, else bytes */
    KIND_SYNC_POINTS, /* list */
    KIND_CALLBACK,    /* opaque; the next parameter is its user data */
    KIND_OPAQUE,
    /* Outputs. Among the inputs they are opaque. */
    KIND_NEW_EVENT,
    KIND_STATUS,
    KIND_NEW_NUMBER,
    KIND_NEW_HANDLES, /* list of ids */
    KIND_INFO         /* bytes, if the answer is short */
};

enum image_desc_field {
    DESC_TYPE,
    DESC_WIDTH,
    DESC_HEIGHT,
    DESC_DEPTH,
    DESC_ARRAY_SIZE,
    DESC_ROW_PITCH,
    DESC_SLICE_PITCH,
    DESC_MIP_LEVELS,
    DESC_SAMPLES,
    DESC_MEMORY,
    DESC_COUNT
};

enum api_operation {
    OP_OTHER,
    OP_QUERY,
    OP_CREATE,
    OP_RETAIN,
    OP_RELEASE,
    OP_BUILD,
    OP_SET_ARGUMENT,
    OP_ALLOCATE,
    OP_FREE,
    OP_COPY,
    OP_FILL,
    OP_MAP,
    OP_UNMAP,
    OP_LAUNCH,
    OP_COUNT
};

enum api_flag {
    API_COMMAND = 1 << 0,   /* enqueues a command */
    API_SYNC = 1 << 1,      /* may tell the program that a command is complete */
    API_PIXELS = 1 << 2,    /* its region counts pixels */
    API_EXTENSION = 1 << 3, /* is found by name, per platform */
    API_UNLISTED = 1 << 4,  /* is not in the ICD dispatch table */
    API_INTEROP = 1 << 5,   /* shares objects with a graphics API: cannot be replayed */
    API_NATIVE = 1 << 6,    /* runs the program's own code as a command: cannot be replayed */
    API_MARKER = 1 << 7,    /* with no wait list, it waits for all earlier commands of its queue */
    API_BARRIER = 1 << 8,   /* the same, and all later ones wait for it */
    API_HINT = 1 << 9,      /* changes no result */
    API_BUFFERED = 1 << 10  /* belongs to cl_khr_command_buffer */
};

enum api_returns { RETURNS_NOTHING, RETURNS_STATUS, RETURNS_HANDLE, RETURNS_POINTER };

struct api_parameter {
    const char *name, *type;
    const struct api_constant *bits;
    uint8_t kind, object, role;
    int8_t length_at;     /* the parameter that holds this one's length, or -1 */
    uint8_t fixed_length; /* its length otherwise */
    uint8_t width;        /* bytes in the number that it is or points to */
};

struct api_function {
    const char *name;
    const struct api_parameter *parameters;
    /* Calls `target`, which has this function's signature, with one word per parameter. */
    uint64_t (*invoke)(void *target, const uint64_t *words);
    enum api_id id;
    enum api_operation operation;
    unsigned flags;
    enum api_returns returns;
    enum api_object result;
    int slot; /* index in cl_icd_dispatch, or -1 */
    int count;
    uint8_t positions[ROLE_COUNT]; /* 1 + the index of the parameter with each role, or 0 */
};

extern const struct api_function api_functions[API_COUNT];
extern const struct api_constant api_constants[]; /* sorted by value */
extern const size_t api_constant_count;
extern const char *const api_harmless[]; /* patterns of names, then NULL */

/* The index of the parameter with this role, or -1. */
static inline int api_position(const struct api_function *function, enum api_role role) {
    return function->positions[role] - 1;
}

/* The index of the parameter that holds the length of the one with this role, or -1. */
static inline int api_length_position(const struct api_function *function, enum api_role role) {
    return function->positions[role] ? function->parameters[api_position(function, role)].length_at : -1;
}

/* The type of the handle that a function takes first, which has ROLE_SUBJECT beside any other role. */
static inline enum api_object api_subject(const struct api_function *function) {
    return function->positions[ROLE_SUBJECT] ? function->parameters[0].object : OBJECT_NONE;
}

/* These return NULL for what they do not know. */
const struct api_function *api_find(const char *name);
const char *api_constant_name(int64_t value);

const char *api_object_name(enum api_object object);

/* Whether an extension function that has no description only asks or hints, so that a replay loses nothing
 * without it. */
bool api_is_harmless(const struct value *name);
