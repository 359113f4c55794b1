/* Records one call: its entry, the hooks that its function needs, the driver's call, and its exit. */
#pragma once

#include "core/api/api.h"

/* `target` is the driver's function, `words` its arguments and `site` the caller's return address. */
uint64_t intercept(const struct api_function *function, void *target, uint64_t *words, void *site);
