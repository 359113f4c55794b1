/* Follows a kernel's pointers and data through its steps and those of all that it calls. */
#pragma once

#include "analysis/source/lowering.h"

/* One parameter of the kernel. */
struct reached {
    /* The caller sets these two. */
    bool leads_to_memory; /* global or constant */
    bool leads_to_scratch;
    enum access possible, seen;
    unsigned roughness;
    uint64_t fed_by;
    bool is_recast;
    unsigned loaded_types, stored_types; /* bits, by enum element_type */
};

/* Fills in each parameter, and returns the kernel's enum kernel_use. With `has_pointers`, an argument that is
 * passed by value holds some. */
unsigned reach_find(struct functions *functions, const struct function *kernel, struct reached *parameters,
                    bool has_pointers);
