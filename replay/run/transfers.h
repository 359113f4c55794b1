/* Handlers that give transfers their host memory, and take what reads and maps return. */
#pragma once

#include "replay/run/driver_call.h"

handler transfers_copy, transfers_map, transfers_unmap;
