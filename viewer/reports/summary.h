/* The report of `cltape summary`. */
#pragma once

#include "core/base/error.h"
#include "schema/trace.h"

#include <stdio.h>

/* Summarises each trace and, if there are several, compares them as the ranks of one job. */
bool summary_print(char *const *paths, size_t count, FILE *out, bool json, struct error *error);

/* The JSON of one open trace, which is called `name` in it. Errors are the trace's. */
void summary_print_json(struct trace *trace, const char *name, FILE *out);
