/* Records the calls that spell out what a command buffer does to other objects, so that a trace can be read
 * and replayed with no knowledge of command buffers. The program notices none of them. */
#pragma once

#include "layer/capture/invocation.h"

/* A command buffer keeps what its commands use. These take NULL. */
void implied_calls_retain(const struct invocation *cause, struct object *object);
void implied_calls_release(const struct invocation *cause, struct object *object);

/* A launch keeps the arguments that it was recorded with, in a kernel of its own. NULL if none can be made.
 */
struct object *implied_calls_clone(const struct invocation *cause, const struct object *kernel);
void implied_calls_release_clone(const struct invocation *cause, const struct object *clone);

/* Sets an argument or an execution property of such a kernel. False if the driver refuses. */
bool implied_calls_set(const struct invocation *cause, enum api_id function, uint64_t *words);

/* The event of an implied command, which exists only in the trace. */
void implied_calls_release_event(uint64_t event);
