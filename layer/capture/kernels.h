/* Hooks that describe new kernels, and follow which memory a launch can reach. */
#pragma once

#include "layer/capture/invocation.h"

hook kernels_created, kernels_argument_set, kernels_exec_info_set, kernels_before_launch, kernels_launched;

/* What the last two of those do for any run of a kernel, which may be NULL. */
void kernels_before_run(struct invocation *invocation, const struct object *kernel);
void kernels_running(const struct invocation *invocation, const struct object *kernel, bool takes_snapshots);
