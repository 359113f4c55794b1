/* A callback tells the program that something has ended, and may call OpenCL, on a driver's thread or inside
 * the registering call. So each gets a place in the order of calls, and pending results are taken before it
 * runs. */
#pragma once

#include "layer/capture/invocation.h"

/* Puts a trampoline in place of the program's callback. */
hook callbacks_wrap;
