/* Temporary folders. Each is removed, with all in it, when this process exits or a signal ends it. */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"

/* The one folder for this process's scratch files, which can be large. It is made at the first call. */
const char *scratch_folder(struct error *error);

/* A new folder within that one, from malloc, which goes with it; or NULL. */
char *scratch_subfolder(struct error *error);

/* A new folder in `parent`, by its absolute path. NULL, with errno set, on failure. */
const char *scratch_folder_in(const char *parent);

/* Removes such a folder now. */
void scratch_remove(const char *folder);

/* fork(), for a child that writes in those folders. Interruptions are left to the parent, which ends it
 * first. */
pid_t scratch_fork(void);

/* To be called once the child has been waited for. */
void scratch_child_ended(void);
