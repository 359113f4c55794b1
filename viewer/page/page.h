/* The page of `cltape view`: one HTML file that needs nothing else. */
#pragma once

#include "analysis/compare/request.h"

/* Two traces are compared within `tolerance`, unless they are different ranks of a job. The caller checks the
 * stream for write errors. */
bool page_write(char *const *paths, size_t count, const struct tolerance *tolerance, bool anonymous,
                FILE *out, struct error *error);

/* The page of one trace, anonymous, opened at what `sanitize`, `explain` or `watch` has found. `answer` is
 * that command's JSON. */
bool page_write_answer(const char *path, const char *answer, FILE *out, struct error *error);
