/* Asks whether a difference can be the host program's fault, and if so says that in place of blaming a
 * kernel. */
#pragma once

#include "analysis/compare/judgement.h"

/* After the last comparison of the trace's calls. Errors are the trace's. */
void suspects_name(struct judgement *judgement, struct trace *trace);
