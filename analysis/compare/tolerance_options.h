/* The options --ulp, --rtol, --atol, --exact and --type. */
#pragma once

#include "analysis/compare/request.h"

#include <argp.h>

/* An argp child whose input is a zeroed `struct tolerance *`. A bad value exits with status 2. Its option
 * keys start at 0x7400. */
extern const struct argp tolerance_argp;

/* Frees what parsing added. */
void tolerance_free(struct tolerance *tolerance);

/* Whether each --type names a memory object or a kernel argument of the trace. The comparison checks this
 * too; asking first saves a replay. */
bool tolerance_check_targets(const struct tolerance *tolerance, struct trace *trace, struct error *error);

/* These read a TYPE and a TARGET=TYPE, and exit with a message if it is none. */
struct element tolerance_require_type(const char *name);
void tolerance_add_type(struct tolerance *tolerance, const char *text);

bool tolerance_load_settings(struct tolerance *tolerance, const char *trace, struct error *error);
