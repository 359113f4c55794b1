/* Wraps the function pointers that a program looks up, which would bypass the layer. */
#pragma once

#include "core/api/api.h"

/* A function that records its calls and forwards them to `target`. For a name that the API description lacks,
 * a call is recorded by name, and as a gap unless it is harmless. */
void *extensions_wrap(const char *name, void *target);

/* intercept(), which also wraps the function that the call returns, if it looks one up. */
uint64_t extensions_intercept(const struct api_function *function, void *target, uint64_t *words, void *site);
