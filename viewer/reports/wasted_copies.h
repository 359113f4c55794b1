/* The report of `cltape copies`. */
#pragma once

#include "schema/trace.h"

#include <stdio.h>

bool wasted_copies_print(struct trace *trace, FILE *out, bool json, struct error *error);
