/* Gets from a replay the bytes of arrays that the recording lacks. */
#pragma once

#include "analysis/arrays/arrays.h"
#include "replay/run/pass_settings.h"

struct replayed_arrays {
    struct arrays arrays;
    char *device; /* of the replay, or NULL if there was none */
};

/* Lists the arrays and finds their bytes, at each time for which `is_wanted` holds. With changes in the
 * settings, or with `always`, all come from the replay. They must be freed even after a failure. */
bool replayed_arrays_load(struct replayed_arrays *out, struct trace *trace,
                          const struct array_request *request, const struct pass_settings *settings,
                          bool always,
                          bool (*is_wanted)(const struct array_request *, const struct array *,
                                            enum recall_time),
                          struct error *error);

void replayed_arrays_free(struct replayed_arrays *replayed);
