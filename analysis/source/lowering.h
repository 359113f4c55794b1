/* Reduces the functions of a translation unit to steps. Whatever it does not know, it takes to read and write
 * all that it is given. */
#pragma once

#include "analysis/source/steps.h"
#include "analysis/source/syntax.h"

/* The functions of all units of a program. A zeroed struct has none. */
struct functions {
    struct table declared; /* by key: those that the source declares */
    struct table lowered;
};

/* Notes the unit's functions. Call it for every unit first. Each must stay parsed. */
void functions_declare(struct functions *functions, CXTranslationUnit translation, bool is_relaxed);

uint64_t functions_key(CXCursor function);

/* NULL if no unit defines it. */
const struct function *functions_lower(struct functions *functions, uint64_t key);

void functions_free(struct functions *functions);
