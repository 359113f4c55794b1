/* Which of the calls so far a replay needs in order to have the objects that are live now: those that made,
 * built and retained them, the last that set each argument, and the same for what all those name. Its size
 * follows the live objects. */
#pragma once

#include "core/api/call.h"
#include "core/base/table.h"

/* A zeroed struct is at the start. */
struct setup_calls {
    struct table objects[OBJECT_COUNT];
    struct table maps; /* by the call that opened each: the id of its memory */
    struct buffer names;
    bool failed; /* memory ran out */
};

/* Takes each call as it returns. */
void setup_calls_add(struct setup_calls *setup, const struct call *call);

/* Appends the id of each call as a uint64_t, in no order and with repeats. */
void setup_calls_list(const struct setup_calls *setup, struct buffer *out);

/* The same for the objects of one type that those calls make. */
void setup_calls_list_objects(const struct setup_calls *setup, enum api_object type, struct buffer *out);

void setup_calls_free(struct setup_calls *setup);
