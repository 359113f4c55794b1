/* Optional: labels the phases of a program in its cltape trace. Needs no linking but -ldl on an old C
 * library, and does nothing when the program is not being recorded. */
#ifndef CLTAPE_H
#define CLTAPE_H

#include <dlfcn.h>

/* Starts a region with this name, which lasts until the next one. */
static inline void cltape_mark(const char *name) {
    void (*mark)(const char *) = 0;
    void *library = dlopen("libcltape.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    *(void **)&mark = dlsym(library, "cltape_mark");
    if (mark)
        mark(name);
    dlclose(library);
}

#endif
