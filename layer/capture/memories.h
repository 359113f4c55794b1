/* Hooks for making and freeing memory objects and allocations. */
#pragma once

#include "layer/capture/invocation.h"

hook memories_created, memories_variable_found, memories_before_free;
