/* Handlers for kernel arguments and launches, with their snapshots. */
#pragma once

#include "replay/run/driver_call.h"

handler launches_set_argument, launches_launch, launches_clone;
