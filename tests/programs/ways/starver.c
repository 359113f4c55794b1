/* Preloaded, it lets libcltape.so allocate memory STARVE_AFTER times, and then no more. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size),
    *__libc_realloc(void *old, size_t size);

static bool starves(const void *caller) {
    static _Atomic long allocations;
    struct dl_find_object module;
    if (_dl_find_object((void *)caller, &module) || !strstr(module.dlfo_link_map->l_name, "libcltape"))
        return false;
    const char *limit = getenv("STARVE_AFTER");
    if (!limit || ++allocations <= strtol(limit, NULL, 10))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return starves(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    return starves(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    return starves(__builtin_return_address(0)) ? NULL : __libc_realloc(ptr, size);
}
