/* The page of `cltape view`: one HTML file that needs nothing else. */
#pragma once

#include "analysis/compare/request.h"

/* Two traces are compared within `tolerance`, unless they are different ranks of a job. The caller checks the
 * stream for write errors. */
bool page_write(char *const *paths, size_t count, const struct tolerance *tolerance, bool anonymous,
                FILE *out, struct error *error);
