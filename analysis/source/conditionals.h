/* Finds, in the text alone, which #if lines another device or another compiler could decide otherwise. */
#pragma once

#include "analysis/source/request.h"
#include "core/base/table.h"

enum macro_kind {
    MACRO_STABLE,  /* the same for every OpenCL compiler */
    MACRO_DEVICE,  /* follows from what the device says of itself */
    MACRO_FEATURE, /* the same, but only in OpenCL C 3.0 */
    MACRO_COMPILER /* a compiler may define it, and the trace cannot tell */
};

struct macro {
    char *name;
    enum macro_kind kind;
    bool is_defined; /* by the source or its options */
    bool varies;     /* by its kind, or by where or how it is defined */
    bool decides;    /* an #if rests on it */
};

struct conditionals {
    struct table macros; /* struct macro */
    bool vary;
};

/* Takes a zeroed struct, which lives as long as the process. */
void conditionals_find(struct conditionals *conditionals, const struct request *request);

/* Whether some device's compiler could read a file, given those that one did. `is_read` has an item for each
 * file of the unit, and gets the answers. */
void conditionals_spread_reads(struct conditionals *conditionals, const struct request_unit *unit,
                               bool *is_read);
