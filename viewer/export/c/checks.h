/* The lines that compare results, with the types that `replay` would read them as. */
#pragma once

#include "viewer/export/c/statement.h"

/* `memory` and `rows` are expressions for where the host has the bytes of `region`. */
void checks_result(struct main_file *file, const struct payload *payload, const struct region *region,
                   const char *memory, const char *rows, bool later);

/* Takes a STEP_CHECK. */
void checks_fine_grained(struct main_file *file, const struct step *step);

/* The launch, and then its snapshots. */
statement_writer checks_launch;
