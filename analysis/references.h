/* Follows the program's references to its objects. A zeroed struct is empty. */
#pragma once

#include "core/api/call.h"
#include "core/base/table.h"

struct reference {
    uint64_t count, created_by, site;
};

struct references {
    struct table live[OBJECT_COUNT]; /* struct reference, by id */
};

/* Platforms, and devices that are no sub-devices, are left out. */
void references_follow(struct references *references, const struct call *call);

/* How many objects of the type are still held. Unless that is 0, `oldest` gets one of them. */
uint64_t references_count(const struct references *references, enum api_object type,
                          struct reference *oldest);

void references_free(struct references *references);
