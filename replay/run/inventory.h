/* The OpenCL devices of this machine. */
#pragma once

#include "core/api/api.h"
#include "core/base/buffer.h"

struct present {
    cl_platform_id platform;
    cl_device_id device;
    unsigned platform_index, device_index;
    cl_device_type type;
    char *name, *driver, *version, *platform_name, *platform_version;
};

struct inventory {
    struct present *devices;
    size_t count;
};

/* The loader's functions, as a table. */
const cl_icd_dispatch *inventory_loader(void);

void inventory_take(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* PLATFORM:DEVICE by index, "cpu", "gpu", or part of a platform or device name in any letter case; else NULL.
 */
const struct present *inventory_find(const struct inventory *inventory, const char *wanted);
