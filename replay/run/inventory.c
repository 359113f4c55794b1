#include "replay/run/inventory.h"

#include "core/device/describe.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

const cl_icd_dispatch *inventory_loader(void) {
    static cl_icd_dispatch table;
    if (table.clGetPlatformIDs)
        return &table;
    for (const struct api_function *function = api_functions; function < api_functions + API_COUNT;
         function++)
        if (function->slot >= 0)
            ((void **)&table)[function->slot] = dlsym(RTLD_DEFAULT, function->name);
    return &table;
}

static char *device_text(cl_device_id device, cl_device_info name) {
    struct buffer text = {0};
    buffer_extend(&text, 0);
    describe_device_text(inventory_loader(), device, name, &text);
    return text.data;
}

static char *platform_text(cl_platform_id platform, cl_platform_info name) {
    struct buffer text = {0};
    buffer_extend(&text, 0);
    describe_platform_text(inventory_loader(), platform, name, &text);
    return text.data;
}

void inventory_take(struct inventory *inventory) {
    enum { MOST = 256 };
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_uint platform_count = 0;
    struct buffer all = {0};
    if (clGetPlatformIDs(MOST, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < count && d < MOST; d++) {
            struct present present = {platforms[p],
                                      devices[d],
                                      p,
                                      d,
                                      describe_device_number(inventory_loader(), devices[d], CL_DEVICE_TYPE),
                                      device_text(devices[d], CL_DEVICE_NAME),
                                      device_text(devices[d], CL_DRIVER_VERSION),
                                      device_text(devices[d], CL_DEVICE_VERSION),
                                      platform_text(platforms[p], CL_PLATFORM_NAME),
                                      platform_text(platforms[p], CL_PLATFORM_VERSION)};
            buffer_append(&all, &present, sizeof present);
        }
    }
    *inventory = (struct inventory){BUFFER_ITEMS(&all, struct present), BUFFER_COUNT(&all, struct present)};
}

void inventory_free(struct inventory *inventory) {
    for (struct present *present = inventory->devices; present < inventory->devices + inventory->count;
         present++) {
        free(present->name);
        free(present->driver);
        free(present->version);
        free(present->platform_name);
        free(present->platform_version);
    }
    free(inventory->devices);
}

/* How well a device answers to a name: the lower the better, or 0 for not at all. */
static int fit(const struct present *present, const char *wanted) {
    char indices[32];
    snprintf(indices, sizeof indices, "%u:%u", present->platform_index, present->device_index);
    if (!wanted[strspn(wanted, "0123456789:")] && (strchr(wanted, ':') || !*wanted))
        return !strcmp(wanted, indices);
    if (!strcasecmp(wanted, "cpu") || !strcasecmp(wanted, "gpu")) {
        cl_device_type type = strcasecmp(wanted, "cpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
        /* A simulator claims to be every type. */
        return !(present->type & type) ? 0 : (present->type & ~CL_DEVICE_TYPE_DEFAULT) == type ? 1 : 2;
    }
    if (strcasestr(present->name, wanted) || strcasestr(present->platform_name, wanted))
        return 1;
    return strcasestr(present->platform_version, wanted) ? 2 : 0; /* "PoCL" is only there */
}

const struct present *inventory_find(const struct inventory *inventory, const char *wanted) {
    for (int rank = 1; rank <= 2; rank++)
        for (size_t i = 0; i < inventory->count; i++)
            if (fit(&inventory->devices[i], wanted) == rank)
                return &inventory->devices[i];
    return NULL;
}
