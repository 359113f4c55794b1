/* Takes the bytes of reads, writes and maps, each at the one moment when they are certain. */
#pragma once

#include "layer/capture/invocation.h"

hook transfers_before, transfers_after, transfers_before_unmap, transfers_unmapped;
