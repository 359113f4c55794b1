/* What `cltape show` prints of arrays. */
#pragma once

#include "analysis/arrays/arrays.h"
#include "core/base/message.h"

#include <stdio.h>

struct shown_arrays {
    const struct arrays *arrays;
    enum recall_time time;
    const char *device;             /* of the replay, if there was one */
    const struct call_range *range; /* of elements, or NULL */
    bool is_brief;
};

void arrays_print(const struct shown_arrays *shown, FILE *stream, bool json);
