/* Hooks that take the sources and binaries of programs, and tie a loaded binary to the build that made it. */
#pragma once

#include "layer/capture/invocation.h"

hook programs_before_source, programs_source_created, programs_before_binary, programs_binary_created,
    programs_il_created, programs_queried;

/* In a forked child. */
void programs_forget(void);
