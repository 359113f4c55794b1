/* Which launches a check is to look at. */
#pragma once

#include "core/base/message.h"

#include <string.h>

struct launch_filter {
    const char *kernel; /* or NULL for all */
    struct call_range calls;
};

static inline bool launch_filter_takes(const struct launch_filter *filter, const char *kernel,
                                       uint64_t call) {
    return call >= filter->calls.first && call <= filter->calls.last &&
           (!filter->kernel || (kernel && !strcmp(filter->kernel, kernel)));
}
