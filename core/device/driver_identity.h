/* Tells two drivers of one name and version apart: by the build of the library, and by the environment
 * variables that change what it does.
 *
 * Every exported C program gets a copy of this module, so it needs nothing but the C library. */
#ifndef DRIVER_IDENTITY_H
#define DRIVER_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Both are hashes, so they reveal no path or value. */
struct driver_identity {
    uint64_t build; /* 0 if it is not known */
    uint64_t variables;
};

/* `device` is the handle of a driver with cl_khr_icd. */
uint64_t driver_identity_build(const void *device);

/* What one NAME=VALUE adds to `variables` for the driver of this platform: 0 if it makes no difference. */
uint64_t driver_identity_variable(const char *platform, const char *entry);

/* The sum of that over this process's environment. */
uint64_t driver_identity_variables(const char *platform);

static inline bool driver_identity_equal(struct driver_identity a, struct driver_identity b) {
    return a.variables == b.variables && (!a.build || !b.build || a.build == b.build);
}

#endif
