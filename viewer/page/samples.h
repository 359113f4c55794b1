/* Reduces the numbers of a payload to a small picture. Each sample stands for a square of elements, and is
 * the one among them that is farthest from the mean, so that no NaN and no outlier is lost. */
#pragma once

#include "core/base/json.h"
#include "core/model/layout.h"
#include "schema/trace.h"

/* How the elements of an object lie. */
struct picture_shape {
    struct layout layout;
    uint64_t stride;        /* bytes from one element to the next */
    uint64_t width, height; /* in elements, or 0 */
    bool is_image;
};

/* What may still be spent on all of a page's pictures. Once the numbers have run out, only one element of
 * each square is looked at. */
struct sampling_budget {
    uint64_t chunks, numbers;
};

/* Writes the object `Contents` of web/types.js. False if the payload is damaged or past the budget. */
bool samples_write(struct json json, struct trace *trace, const struct payload *payload,
                   const struct picture_shape *shape, struct sampling_budget *budget);
