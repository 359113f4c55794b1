/* Writes the rows of FACT_KERNEL and FACT_PARAMETER for the kernels of a unit. */
#pragma once

#include "analysis/source/lowering.h"
#include "analysis/source/request.h"
#include "analysis/source/types.h"

struct kernels {
    struct functions functions;
    struct types types; /* whose `out` gets all rows */
    bool vary_by_device;
};

void kernels_describe(struct kernels *kernels, const struct request_unit *unit,
                      CXTranslationUnit translation);
