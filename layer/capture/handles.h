/* Maps the driver's handles to our objects, with no lock. An object outlives its release, since a program can
 * get a handle back from a query; it is replaced when the driver gives the same address to a new object.
 * Objects are never freed, so pointers to them stay valid. */
#pragma once

#include "core/device/command_buffers.h"
#include "core/device/timing.h"
#include "core/model/kernel.h"

struct object {
    void *handle;
    struct object *next;
    enum api_object type;
    uint64_t id;
    _Atomic int references; /* the program's */
    /* These are freed when the object is replaced. See the accessors below. */
    struct buffer owned;
    struct kernel *description;
    union {
        struct {
            struct device_clock clock;
            bool is_cpu;
            _Atomic int times_unasked, describes_unasked[2], rejects_argument_info,
                ignores_slice_pitch[3]; /* what the driver does: 0 not known, 1 no, 2 yes */
        } device;
        struct {
            cl_context context;
            struct object *device;
            struct lane *lane;
            void *made_by; /* the driver's function; all three take the same words */
            uint64_t flags;
            bool out_of_order, hides_profiling;
        } queue;
        struct {
            struct memory shape;
            cl_context context;
            struct object *root;   /* that owns its bytes */
            _Atomic bool was_used; /* of a root: a transfer or an argument has named some of its bytes */
            struct placed_buffer *place;       /* see device_addresses.h */
            struct object *allocation;         /* that holds its bytes: itself, one beneath it, or NULL */
            struct fine_grained *fine_grained; /* if it is a fine-grained allocation */
        } memory;
        struct {
            uint64_t build;
            bool from_source, attempted, hides_option, had_options;
        } program;
        struct {
            bool described, hides_option, had_options;

        } kernel;
        struct {
            _Atomic int held; /* references that are the layer's */
            _Atomic bool unset;
            struct object *queue;
            cl_event _Atomic stands_for; /* see late_uploads.h */
        } event;
        struct {
            struct command_buffer_support support;
            struct recorded_commands *commands;
        } command_buffer;
    };
};

#define QUEUE_PROPERTIES(queue) (&(queue)->owned)   /* as the program gave them, if we changed them */
#define PROGRAM_SOURCE(program) (&(program)->owned) /* if it may include files */

/* A struct object * or NULL for each argument, and then for each pointer from clSetKernelExecInfo. */
#define KERNEL_MEMORY(kernel) (&(kernel)->owned)

/* A kernel's argument, or NULL if `kernel` is NULL or has no such one. */
static inline const struct argument *handles_argument(const struct object *kernel, uint64_t index) {
    return kernel && kernel->description && index < kernel->description->count
               ? &kernel->description->arguments[index]
               : NULL;
}

/* Takes NULL. */
static inline void handles_note_use(const struct object *memory) {
    struct object *root = memory ? memory->memory.root : NULL;
    if (root && root->type == OBJECT_MEMORY && !root->memory.was_used)
        root->memory.was_used = true;
}

/* NULL if the handle is not of a known object of this type. */
struct object *handles_find(const void *handle, enum api_object type);

/* 0 for NULL, and ID_UNKNOWN for what handles_find() does not find. */
uint64_t handles_id(const void *handle, enum api_object type);

uint64_t handles_next_id(enum api_object type);

/* A new object with one reference and the rest zeroed. NULL when out of memory. */
struct object *handles_add(void *handle, enum api_object type, uint64_t id);

/* Appends each object of this type that the program holds to `out`, as a struct object *. */
void handles_list(enum api_object type, struct buffer *out);

/* In a forked child: drops every object. */
void handles_forget(void);
