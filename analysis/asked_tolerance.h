/* How far the user lets results differ, and as what types they are to be read. */
#pragma once

#include "core/model/element.h"

/* What the user asked for. A zeroed struct asks for the default. */
struct tolerance {
    bool exact, has_ulp, has_rtol, has_atol;
    bool is_for_other_device; /* the default one, even on the same device */
    uint64_t ulp;
    double rtol, atol;
    struct buffer types;              /* struct type_override */
    const char *settings_path;        /* as --settings gave it, or NULL */
    const struct settings_file *file; /* has more for some kernels, or NULL */
};

/* --type MEMORY=TYPE or --type KERNEL.ARGUMENT=TYPE: how to read a struct or an unknown type. */
struct type_override {
    const char *target;
    struct element element;
};
