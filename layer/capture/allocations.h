/* Finds the SVM or USM allocation that an address lies in. Any thread may call. */
#pragma once

#include "layer/capture/handles.h"

void allocations_add(struct object *allocation);
void allocations_remove(const struct object *allocation);

/* NULL for other memory. */
struct object *allocations_find(const void *address);

/* Appends each live allocation to `out`, as a struct object *. */
void allocations_list(struct buffer *out);

void allocations_forget(void);
