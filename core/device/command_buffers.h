/* The versions of cl_khr_command_buffer. opencl.api has the newest signatures, and drivers in use have older
 * ones. */
#pragma once

#include "core/api/api.h"

/* What a device reports. A zeroed struct stands for none, and for versions that cltape does not know. */
struct command_buffer_support {
    bool is_known;
    bool lacks_properties; /* before 0.9.5, only a launch is recorded with any */
    bool has_updates;      /* cl_khr_command_buffer_mutable_dispatch, from 0.9.2 on */
};

struct command_buffer_support command_buffers_support(const cl_icd_dispatch *cl, cl_device_id device);

/* Turns the words that a program passed to such a driver into those of the function's description. */
void command_buffers_to_newest(struct command_buffer_support support, const struct api_function *function,
                               uint64_t words[API_MAX_PARAMETERS]);

/* The reverse, and makes the call. */
uint64_t command_buffers_invoke(struct command_buffer_support support, const struct api_function *function,
                                void *target, const uint64_t *words);

/* The structures of an update, which older headers lack. */
struct dispatch_argument {
    cl_uint index; /* or the name of an execution property */
    size_t size;
    const void *value;
};

struct dispatch_config {
    void *command;
    cl_uint counts[3], dimensions;
    const struct dispatch_argument *lists[3]; /* by enum dispatch_list */
    const size_t *sizes[3];                   /* the offset, the global size and the local size */
};

enum dispatch_list { LIST_OF_ARGUMENTS, LIST_OF_POINTERS, LIST_OF_EXEC_INFOS };
