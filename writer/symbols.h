/* Names the places in the program that wasted copies, while its files are still at hand. */
#pragma once

#include "schema/store.h"

/* Asks addr2line. Where that is missing, a site keeps its module, offset and nearest exported function. */
void symbols_resolve(struct store *store);
