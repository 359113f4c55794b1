/* Hooks that learn of platforms and devices, and describe each once. */
#pragma once

#include "layer/capture/invocation.h"

hook devices_platforms_found, devices_found, devices_context_created;

/* In a forked child. */
void devices_forget(void);
