/* Hooks that describe new kernels, and follow which memory a launch can reach. */
#pragma once

#include "layer/capture/invocation.h"

hook kernels_created, kernels_argument_set, kernels_exec_info_set, kernels_before_launch, kernels_launched;
