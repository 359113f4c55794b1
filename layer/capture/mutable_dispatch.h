/* clUpdateMutableCommandsKHR: changes the launches that command_buffers.h keeps. */
#pragma once

#include "layer/capture/invocation.h"

hook mutable_dispatch_ahead, mutable_dispatch_after;
