/* Counts the program's references to its objects. */
#pragma once

#include "layer/capture/invocation.h"

/* Before a retain or a release: the driver may reuse the handle at once. */
hook references_count;
