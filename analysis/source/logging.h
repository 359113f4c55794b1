/* Rewrites a program so that one kernel, and all that it calls, can log its values
 * (core/model/watch_points.h). */
#pragma once

#include "analysis/source/translation.h"

/* Changes the request's texts, and appends the answer's rows. */
bool logging_rewrite(struct request *request, const struct conditionals *conditionals, struct reading reading,
                     struct buffer *rows, struct error *error);
