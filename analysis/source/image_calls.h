/* Lists the calls by which a kernel reads and writes images, also in the functions that it calls (enum
 * image_call_column). */
#pragma once

#include "analysis/source/translation.h"

bool image_calls_find(struct request *request, const struct conditionals *conditionals,
                      struct reading reading, struct buffer *rows, struct error *error);
