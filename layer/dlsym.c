/* Stands in for dlsym, so that a program which loads OpenCL itself reaches the layer under any loader.
 *
 * RTLD_NEXT and RTLD_DEFAULT depend on who calls, so those must reach the C library by a tail call: this file
 * is always optimised. It is never sanitized, since a sanitizer's start-up calls dlsym. */
#include "layer/route.h"

#include <dlfcn.h>

typedef void *(*dlsym_function)(void *, const char *);

static dlsym_function real_dlsym(void) {
    /* The current version, then the first ones of x86-64, AArch64 and RISC-V. */
    static const char *const VERSIONS[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
    static dlsym_function known;
    dlsym_function found = __atomic_load_n(&known, __ATOMIC_RELAXED);
    for (size_t i = 0; !found && i < COUNT_OF(VERSIONS); i++)
        __atomic_store_n(&known, found = (dlsym_function)dlvsym(RTLD_NEXT, "dlsym", VERSIONS[i]),
                         __ATOMIC_RELAXED);
    return found;
}

void *route_real_dlsym(void *library, const char *name) {
    return real_dlsym()(library, name);
}

LAYER_EXPORT void *dlsym(void *restrict handle, const char *restrict name) {
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && name[0] == 'c' && name[1] == 'l')
        return route_symbol(handle, name);
    return real_dlsym()(handle, name);
}
