/* Writes out each use of the source's own macros in place, on the line where it starts, so that all code has
 * text of its own to edit. OpenCL's macros and the directives stay, for the device's compiler. */
#pragma once

#include "analysis/source/translation.h"

/* Changes the unit's texts. False, with the compiler's first error, if it does not parse. */
bool expansion_apply(struct request_unit *unit, const struct conditionals *conditionals,
                     struct reading reading, struct error *error);
