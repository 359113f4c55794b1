/* Holds a read back until an earlier one into the same host memory has been taken. The program does not wait.
 */
#pragma once

#include "layer/intercept.h"
#include "layer/pending.h"

void gate_until_taken(struct invocation *invocation, const struct pending *earlier);
