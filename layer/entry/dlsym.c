/* Stands in for dlsym, so that a program which loads OpenCL itself reaches the layer under any loader.
 *
 * RTLD_NEXT and RTLD_DEFAULT depend on who calls, so those must reach the C library by a tail call: this file
 * is always optimised. It is never sanitized, since a sanitizer's start-up calls dlsym. */
#include "layer/entry/route.h"

#include <dlfcn.h>

#include "layer/entry/real_dlsym.h"

LAYER_EXPORT void *dlsym(void *restrict handle, const char *restrict name) {
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && name[0] == 'c' && name[1] == 'l')
        return route_symbol(handle, name);
    return real_dlsym()(handle, name);
}
