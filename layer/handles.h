/* Maps the driver's handles to our objects, with no lock. An object outlives its release, since a program can
 * get a handle back from a query; it is replaced when the driver gives the same address to a new object.
 * Objects are never freed, so pointers to them stay valid. */
#pragma once

#include "core/kernel.h"
#include "driver/timing.h"

/* A kernel parameter, and the memory that is its argument now. */
struct slot {
    enum api_object takes; /* OBJECT_NONE for plain bytes */
    uint32_t address, access, qualifiers;
    struct object *memory;
    uint64_t memory_id; /* tells whether `memory` has been replaced since */
};

struct object {
    void *handle;
    struct object *next;
    enum api_object type;
    uint64_t id;
    _Atomic int references; /* the program's */
    struct buffer owned[2]; /* freed when the object is replaced; see the accessors below */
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
            struct object *allocation; /* that holds its bytes: itself, one beneath it, or NULL */
            struct shared *shared;     /* if it is a fine-grained allocation */
        } memory;
        struct {
            uint64_t build;
            bool from_source, attempted, hides_option, had_options;
        } program;
        struct {
            bool described, hides_option, had_options;
            unsigned reaches_kinds; /* as in struct kernel */
        } kernel;
        struct {
            _Atomic int held; /* references that are the layer's */
            _Atomic bool unset;
            struct object *queue;
            cl_event _Atomic stands_for; /* see shadow.h */
        } event;
    };
};

#define QUEUE_PROPERTIES(queue) (&(queue)->owned[0])   /* as the program gave them, if we changed them */
#define PROGRAM_SOURCE(program) (&(program)->owned[0]) /* if it may include files */
#define KERNEL_SLOTS(kernel) (&(kernel)->owned[0])     /* struct slot */
#define KERNEL_INDIRECT(kernel) (&(kernel)->owned[1])  /* struct slot, from clSetKernelExecInfo */

/* NULL if the handle is not of a known object of this type. */
struct object *handles_find(const void *handle, enum api_object type);

/* 0 for NULL, and ID_UNKNOWN for what handles_find() does not find. */
uint64_t handles_id(const void *handle, enum api_object type);

uint64_t handles_next_id(enum api_object type);

/* A new object with one reference and the rest zeroed. NULL when out of memory. */
struct object *handles_add(void *handle, enum api_object type, uint64_t id);

/* In a forked child: drops every object. */
void handles_forget(void);
