/* The calls of one trace, for the page. */
#pragma once

#include "viewer/page/data.h"
#include "viewer/page/previews.h"

/* Appends the key "timeline", in about `allowance` bytes with its notes. If the calls do not fit, the first
 * and the last ones and those that failed are kept, and the rest are summed up in runs. Shows `previews`
 * every call. */
void timeline_write(struct page_data *data, struct trace *trace, struct previews *previews, size_t allowance);
