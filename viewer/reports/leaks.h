/* Follows the program's references to its objects. Memory is left out: the `memory` view tells of that.
 * A zeroed struct is empty. */
#pragma once

#include "core/api/call.h"
#include "core/base/table.h"

struct leaks {
    struct table live[OBJECT_COUNT];
};

void leaks_follow(struct leaks *leaks, const struct call *call);

/* How many objects of the type are still held. `first_call` gets the call that made the oldest. */
uint64_t leaks_count(const struct leaks *leaks, enum api_object type, uint64_t *first_call);

void leaks_free(struct leaks *leaks);
