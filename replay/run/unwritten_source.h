/* Finds the object whose unwritten bytes change a result, by giving fewer and fewer objects the other fill.
 */
#pragma once

#include "analysis/compare/difference.h"
#include "replay/run/pass.h"

/* `base` is the pass, made with `settings`, that the difference is in. Returns the object's id, or 0 if no
 * single one is shown to do it. */
uint64_t unwritten_source_find(struct pass_settings settings, struct trace *trace, const struct pass *base,
                               const struct difference *difference);
