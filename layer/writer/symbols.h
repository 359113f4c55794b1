/* Names the program's call sites, while its files are still at hand. */
#pragma once

#include "schema/store.h"

/* Where libdw is missing, or a module's symbols take too long, a site keeps its module, offset and nearest
 * exported function. */
void symbols_resolve(struct store *store);
