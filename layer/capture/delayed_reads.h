/* Holds a read back until an earlier one into the same host memory has been taken. The program does not wait.
 */
#pragma once

#include "layer/capture/invocation.h"
#include "layer/capture/pending_reads.h"

void delayed_reads_hold_back(struct invocation *invocation, const struct pending_read *earlier);
