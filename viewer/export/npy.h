/* Writes arrays as NumPy files. */
#pragma once

#include "analysis/arrays/arrays.h"
#include "viewer/export/folder.h"

/* Whether the array gets a file for that time. A launch's inputs get one from before it and its outputs one
 * from after, unless the request names an object or a time. */
bool npy_takes(const struct array_request *request, const struct array *array, enum recall_time time);

/* Fills an empty folder. No byte of the arrays may be lacking. */
void npy_write(const struct folder *folder, const struct arrays *arrays, const struct array_request *request);
