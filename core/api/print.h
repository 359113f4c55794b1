/* The one printer of calls: for `dump`, the live log and the `calls` view. */
#pragma once

#include "core/api/call.h"

/* clFlush(command_queue=1) = CL_SUCCESS. No newline. */
void print_call(struct buffer *out, const struct call *call);

/* The same, with this text for the value of a kernel's argument unless it is NULL. */
void print_call_with_value(struct buffer *out, const struct call *call, const char *value);

/* A JSON object of the arguments by name, with any returned object as "result". */
void print_arguments_json(struct buffer *out, const struct call *call);

/* CL_MEM_READ_ONLY|CL_MEM_COPY_HOST_PTR */
void print_bits(struct buffer *out, const struct api_constant *names, uint64_t bits);

/* The name of an error code or enumeration, or its number. */
void print_constant(struct buffer *out, int64_t value);

/* A JSON array of numbers. */
void print_sizes(struct buffer *out, const struct value *list);

/* CL_DEVICE_PARTITION_BY_COUNTS 1 1 */
void print_partition(struct buffer *out, const struct value *list);

/* The members of cl_image_desc. */
extern const char *const print_image_fields[DESC_COUNT];
