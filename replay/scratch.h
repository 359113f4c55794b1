/* The folder for a replay's scratch files, which can be large. It is removed when this process exits or is
 * interrupted. */
#pragma once

#include "core/error.h"

#include <sys/types.h>

/* Makes it at the first call. */
const char *scratch_folder(struct error *error);

/* fork(), for a child that writes in the folder. Interruptions are left to the parent, which ends it first.
 */
pid_t scratch_fork(void);

/* To be called once the child has been waited for. */
void scratch_child_ended(void);
