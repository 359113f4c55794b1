/* `show --history`: every call that changed one element, from a single replay. */
#pragma once

#include "analysis/arrays/arrays.h"
#include "replay/run/pass_settings.h"

/* `element` is an index, or a pixel's X,Y,Z. */
bool history_print(struct trace *trace, struct pass_settings settings, const struct array *array,
                   const char *element, bool json, struct error *error);
