/* Finds the uploads whose bytes nothing can see: all are overwritten or released before any launch is given
 * their object, and before any copy, map or read takes them. */
#pragma once

#include "schema/trace.h"

/* Appends the call of each, as a uint64_t. Errors are the trace's. */
void unneeded_data_list(struct trace *trace, struct buffer *calls);
