/* Which bytes the current call of a walk touches. */
#pragma once

#include "schema/call_payloads.h"
#include "schema/walk.h"

struct effect {
    const struct memory *memory;
    struct region region; /* in that object */
    bool writes;
};

/* Replaces `out` with the struct effect of a launch, a transfer or a creation with contents. A `const`
 * parameter counts as read. */
void effects_list(const struct walk *walk, struct buffer *out);

/* Where a payload of the current call lies. False if that is in no live object. */
bool effects_of_payload(const struct walk *walk, const struct data *data, struct effect *out);

/* Whether the call launches a kernel or moves bytes, and did not fail. */
static inline bool effects_is_work(const struct call *call) {
    return call->function->operation >= OP_COPY && (!call->returned || call->status == CL_SUCCESS);
}
