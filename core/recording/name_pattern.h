/* The names of traces: %p, %h and %r stand for process id, host and MPI rank, and %% for a percent sign. */
#pragma once

#include "core/base/buffer.h"

/* With no rank in the environment, %r is 0. */
void name_pattern_expand(struct buffer *out, const char *pattern, int pid);

/* The rank that an MPI launcher or Slurm has put in the environment, or -1. */
long name_pattern_rank(void);
