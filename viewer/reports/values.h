/* One element of typed memory, for people and as JSON. */
#pragma once

#include "core/base/json.h"
#include "core/model/layout.h"

/* "0.5", "(1, 2)" or "{count=3, scale=(1, 2)}". */
void values_text(struct buffer *out, const struct layout *layout, const void *bytes);

/* A number, an array or an object. JSON has no NaN or infinity, so those are "nan", "inf" and "-inf". */
void values_json(struct json out, const char *key, const struct layout *layout, const void *bytes);

/* "float4", "struct body" */
void values_print_type(struct buffer *out, const struct layout *layout);
