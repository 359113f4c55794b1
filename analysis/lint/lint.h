/* Finds the host program's mistakes in a trace, with no device (docs/lint.md). Errors are the trace's. */
#pragma once

#include "analysis/finding.h"
#include "analysis/lint/request.h"

/* Fills zeroed findings. */
void lint_trace(struct findings *findings, struct trace *trace, const struct lint_request *request);

/* Whether a call could not be recorded, so that finding nothing does not clear the program. */
bool lint_has_gap(struct trace *trace);
