/* The maps that are open. Several may have one pointer; the newest comes first. Any thread may call. */
#pragma once

#include "core/base/ranges.h"
#include "core/model/region.h"
#include "layer/capture/handles.h"

struct open_map {
    struct range range; /* first, so that the map has its address */
    uint64_t call, flags;
    struct object *memory;
    const char *pointer;
    struct region in_object, on_host;
    bool is_late;             /* its unmap is a late upload */
    struct host_write *write; /* see host_pointers.h */
};

/* Takes over `map`, which is from malloc. */
void mappings_add(struct open_map *map);

/* The id of the call that opened the map, or 0. `handle` is the cl_mem, or NULL for SVM. */
uint64_t mappings_call(const void *handle, const void *pointer);

/* Hands the map with this id and pointer back to the caller, or NULL. */
struct open_map *mappings_take(uint64_t call, const void *pointer);

/* Whether the pointer lies in an open map of the allocation. */
bool mappings_hold(const struct object *allocation, const char *pointer);

/* Whether each open map is for writing, and of all of an object that owns its bytes. */
bool mappings_are_whole_writes(void);

/* Whether this object has an open map. */
bool mappings_any_of(const struct object *memory);

void mappings_forget(void);
