/* The C library's dlsym, which ours stands in for. */
#pragma once

#include <dlfcn.h>

#include "core/base/buffer.h"

typedef void *(*dlsym_function)(void *, const char *);

static inline dlsym_function real_dlsym(void) {
    /* The current version, then the first ones of x86-64, AArch64 and RISC-V. */
    static const char *const VERSIONS[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
    static dlsym_function known;
    dlsym_function found = __atomic_load_n(&known, __ATOMIC_RELAXED);
    for (size_t i = 0; !found && i < COUNT_OF(VERSIONS); i++)
        __atomic_store_n(&known, found = (dlsym_function)dlvsym(RTLD_NEXT, "dlsym", VERSIONS[i]),
                         __ATOMIC_RELAXED);
    return found;
}
