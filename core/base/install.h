/* Finds cltape's other files from one of its own, so that an installed tree works under any prefix. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Looks for `name` beside the file `self`, as in the build folder, and then in the folder `installed`, which
 * is relative to that of `self`. `found` gets its absolute path. */
bool install_find(const char *self, const char *installed, const char *name, char found[PATH_MAX]);
