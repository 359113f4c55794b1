/* What OpenCL's built-in functions do with their pointers, and what a kernel that calls them depends on. */
#pragma once

#include "core/model/source_facts.h"

struct builtin {
    const char *pattern;
    enum access first, others; /* through its first argument, and through any other that is a pointer */
    unsigned uses;             /* enum kernel_use */
    unsigned roughness;        /* enum roughness, of its result */
    bool only_if_relaxed; /* that roughness needs -cl-fast-relaxed-math or -cl-unsafe-math-optimizations */
    bool tells_work_item; /* its result differs between work-items */
};

/* One that is not listed may read and write through every pointer. */
const struct builtin *builtins_find(const char *name);
