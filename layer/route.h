/* The ways into the layer. A call that takes several is recorded by the first; the others pass it on. */
#pragma once

#include "core/api.h"

#define LAYER_EXPORT __attribute__((visibility("default")))

/* The generated wrappers call these: the exported symbols the first, the layer's dispatch table the second.
 */
uint64_t route_exported(enum api_id id, uint64_t *words, void *site);
uint64_t route_layered(enum api_id id, uint64_t *words, void *site);

extern const cl_icd_dispatch route_exports, route_layer;

/* What the program gets for dlsym(library, name), where the name starts with "cl". */
void *route_symbol(void *library, const char *name);

/* The C library's dlsym. */
void *route_real_dlsym(void *library, const char *name);

/* Whether the address lies in an OpenCL loader. */
bool route_is_loader(const void *address);
