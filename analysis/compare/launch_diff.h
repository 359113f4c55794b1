/* For `diff --launches`: pairs the launches of two traces in the order in which they ran, whatever transfers
 * lie between, and compares their inputs and the outputs that both traces show. Errors are the traces'. */
#pragma once

#include "analysis/compare/judgement.h"

/* Adds to the judgement's outcome. `parting` gets the first launches that do not correspond, if there are
 * any. */
void launch_diff_compare(struct judgement *judgement, const struct compare_request *request,
                         uint64_t parting[SIDES]);
