/* Tells the OpenCL loader's code from the program's. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

static inline bool loader_holds(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname && !strncmp(basename(info.dli_fname), "libOpenCL", 9);
}
