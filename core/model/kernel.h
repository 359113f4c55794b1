/* A kernel object: what the driver said of its parameters, and the arguments that it has now. */
#pragma once

#include "core/model/memory.h"
#include "core/model/source_facts.h"

#define KERNEL_MAX_ARGUMENTS 8192

enum argument_kind {
    ARGUMENT_UNSET,
    ARGUMENT_BYTES,
    ARGUMENT_LOCAL,   /* `size` bytes of local memory */
    ARGUMENT_NULL,    /* a null buffer or pointer */
    ARGUMENT_MEMORY,  /* memory object `id` */
    ARGUMENT_POINTER, /* `offset` into allocation `id`, which is ID_UNKNOWN for other host memory */
    ARGUMENT_SAMPLER,
    ARGUMENT_QUEUE
};

struct argument {
    /* NULL and 0 where the driver gave no argument information. */
    char *name, *type;
    uint32_t address, access, qualifiers;
    enum api_object takes;               /* OBJECT_NONE for plain bytes */
    const struct parameter_facts *facts; /* from the source, or NULL */
    bool trusts_const;                   /* until the kernel is explained */

    enum argument_kind kind;
    uint64_t id, offset, size;
    struct buffer bytes;
};

struct kernel {
    uint64_t id, program, build, references;
    char *name;
    size_t count;
    struct argument *arguments;
    const struct kernel_facts *facts; /* or NULL */
    const char *problem;              /* why it has none, once it is explained */
    struct buffer indirect;           /* uint64_t: the allocations named by clSetKernelExecInfo */
    unsigned reaches_kinds; /* bits, by enum memory_kind: it may reach every such allocation of its context */
    bool drops_bytes;       /* its owner has no use for the bytes of arguments that are passed by value */
};

/* These take the values of NOTE_KERNEL and NOTE_PARAMETER. */
struct kernel *kernel_new(const struct value *note);
void kernel_describe_parameter(struct kernel *kernel, const struct value *note);
void kernel_free(void *kernel);

/* Gives it what the source of its build shows, which must outlive it. With NULL, or a source that does not
 * agree with the driver, every pointer counts as read and written. */
void kernel_explain(struct kernel *kernel, const struct source_facts *source);

static inline bool kernel_is_explained(const struct kernel *kernel) {
    return kernel->facts || kernel->problem;
}

/* Applies a successful clSetKernelArg* or clSetKernelExecInfo. */
void kernel_apply(struct kernel *kernel, const struct call *call);

void kernel_copy_arguments(struct kernel *to, const struct kernel *from);

/* A copy of all of it, or NULL when out of memory. */
struct kernel *kernel_clone(const struct kernel *kernel);

/* The memory object or allocation that the argument names, or 0. */
static inline uint64_t argument_memory(const struct argument *argument) {
    return argument->kind == ARGUMENT_MEMORY || argument->kind == ARGUMENT_POINTER ? argument->id : 0;
}

/* What a launch may do to memory through this argument, or through a stored pointer if that is NULL. */
enum access argument_access(const struct argument *argument, const struct memory *memory);

/* The numbers in an argument, or in what it points to. Then the same for a struct or an array, or else NULL.
 * Both take NULL. */
struct element argument_element(const struct argument *argument);
const struct data_type *argument_aggregate(const struct argument *argument);

/* "read", "write", "both" or "none". */
const char *access_name(enum access access);

/* Bytes that are passed for a parameter, by its type. */
void argument_print_bytes(struct buffer *out, const struct argument *argument, const void *bytes,
                          size_t size);

/* The argument as people read it: "42", "(1, 0.5)", "local 256 bytes", "buffer 7". */
void argument_print(struct buffer *out, const struct argument *argument, const struct memory *memory);
