/* Asks a driver about its devices and programs. `cl` is the table to call through. */
#pragma once

#include "core/api/api.h"
#include "core/api/record.h"
#include "core/api/value.h"
#include "core/device/driver_identity.h"

/* Takes NOTE_MAX_VALUES values. */
typedef void (*note_sink)(void *context, enum note note, const struct value *values);

/* Gives a NOTE_DEVICE_INFO for each property of the device and its platform. */
void describe_device(const cl_icd_dispatch *cl, cl_device_id device, uint64_t id, note_sink sink,
                     void *context);

/* These replace what `out` held with the answer, without a final NUL, and return its text ("" on failure). */
const char *describe_device_text(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name,
                                 struct buffer *out);
const char *describe_platform_text(const cl_icd_dispatch *cl, cl_platform_id platform, cl_platform_info name,
                                   struct buffer *out);

/* The logs of all the program's devices. */
const char *describe_build_log(const cl_icd_dispatch *cl, cl_program program, struct buffer *out);

/* A property of up to 8 bytes, or 0. */
uint64_t describe_device_number(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name);

struct driver_identity describe_driver(const cl_icd_dispatch *cl, cl_device_id device);

/* 120 for OpenCL 1.2. */
int describe_version(const cl_icd_dispatch *cl, cl_device_id device);

/* Replaces what `out` held with the answer of any clGet*Info: DESCRIBE(out, cl->clGetKernelInfo, kernel,
 * name). */
#define DESCRIBE(out, query, ...)                                                                      \
    do {                                                                                               \
        size_t size_ = 0;                                                                              \
        buffer_clear(out);                                                                             \
        if (query(__VA_ARGS__, 0, NULL, &size_) == CL_SUCCESS && size_ && buffer_extend(out, size_) && \
            query(__VA_ARGS__, size_, (out)->data, NULL) != CL_SUCCESS)                                \
            buffer_clear(out);                                                                         \
    } while (0)
