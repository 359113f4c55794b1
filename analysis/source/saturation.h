/* Rewrites a program so that every conversion of a float to an integer saturates: casts, implicit ones and
 * convert_. */
#pragma once

#include "analysis/source/translation.h"

/* Appends no file if there is no such conversion. */
bool saturation_rewrite(struct request *request, const struct conditionals *conditionals,
                        struct reading reading, struct buffer *rows, struct error *error);
