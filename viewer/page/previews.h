/* Small pictures of the images and buffers that a trace holds. */
#pragma once

#include "analysis/activity.h"
#include "viewer/page/data.h"

/* What the calls tell of each object's type and shape. A zeroed struct knows nothing. */
struct previews {
    struct table shapes; /* struct picture_shape, by memory */
};

void previews_observe(struct previews *previews, const struct activity *activity);

/* Appends the key "previews", in about `allowance` bytes: what `first_call` moved, then the last contents of
 * each object, then its first, then others. Frees what was observed. */
void previews_write(struct previews *previews, struct page_data *data, struct trace *trace,
                    uint64_t first_call, size_t allowance);
