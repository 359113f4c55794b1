/* Handlers that make and build programs, from the trace alone and with the user's changes. */
#pragma once

#include "replay/run/driver_call.h"

handler programs_from_source, programs_from_binary, programs_from_il, programs_build;
