/* Turns a call's arguments and results into values, as the API description says. */
#pragma once

#include "layer/capture/invocation.h"

/* Runs before the driver has checked anything, so it follows no pointer that cannot be read. */
void arguments_capture(struct invocation *invocation);

/* Gives a returned handle or allocation its id. */
void arguments_capture_result(struct invocation *invocation);

/* Takes short answers and the numbers that the call wrote. */
void arguments_capture_answers(struct invocation *invocation);

/* How many handles a successful call wrote to its array. `*handles` gets that array. */
size_t arguments_created(const struct invocation *invocation, void ***handles);
