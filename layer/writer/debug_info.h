/* Reads functions and lines from a module's symbols, with libdw. This is a library of its own, which the
 * writer loads at the end, so that recording works on a machine with no libdw. */
#pragma once

#include <stdint.h>

#define DEBUG_INFO_LIBRARY "cltape-debug-info.so"

/* NULL and 0 for what is not known. */
struct source_place {
    const char *function, *file;
    uint64_t line;
};

struct debug_info;

struct debug_info_reader {
    struct debug_info *(*open)(const char *path); /* NULL on failure */
    void (*close)(struct debug_info *info);       /* takes NULL */

    /* `address` is as the module's file has it. The texts last until the next call. */
    struct source_place (*find)(struct debug_info *info, uint64_t address);
};
