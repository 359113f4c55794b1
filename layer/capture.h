/* Turns a call's arguments and results into values, as the API description says. */
#pragma once

#include "layer/intercept.h"

/* Runs before the driver has checked anything, so it follows no pointer that cannot be read. */
void capture_inputs(struct invocation *invocation);

/* Gives a returned handle or allocation its id. */
void capture_result(struct invocation *invocation);

/* Takes short answers and the numbers that the call wrote. */
void capture_answers(struct invocation *invocation);

/* How many handles a successful call wrote to its array. `*handles` gets that array. */
size_t capture_created(const struct invocation *invocation, void ***handles);
