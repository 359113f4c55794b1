/* The ways into the layer. A call that takes several is recorded by the first; the others pass it on. */
#pragma once

#include "core/api/api.h"
#include "layer/state.h"

/* The generated wrappers call these: the exported symbols the first, the layer's dispatch table the second.
 */
uint64_t route_exported(enum api_id id, uint64_t *words, void *site);
uint64_t route_layered(enum api_id id, uint64_t *words, void *site);

extern const cl_icd_dispatch route_exports, route_layer;

/* What the program gets for dlsym(library, name), where the name starts with "cl". */
void *route_symbol(void *library, const char *name);
