/* The report of `cltape summary`. */
#pragma once

#include "core/error.h"

#include <stdio.h>

/* Summarises each trace and, if there are several, compares them as the ranks of one job. */
bool summary_print(char *const *paths, size_t count, FILE *out, bool json, struct error *error);
