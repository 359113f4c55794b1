/* Records the enqueue of a command buffer as the commands in it, each an implied call, and then the enqueue
 * itself. */
#pragma once

#include "layer/capture/invocation.h"

hook command_buffer_runs_ahead, command_buffer_runs_after, command_buffer_runs_returned;
