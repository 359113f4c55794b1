/* Which bytes the current call of a walk touches. */
#pragma once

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

/* Follows the payloads of a trace along a walk. A struct with only `trace` set is at the start. */
struct payloads {
    struct trace *trace;
    struct payload current;
    bool pending, ended;
};

/* Gives each payload of the call, then NULL. Calls must come in order. */
const struct payload *effects_next_payload(struct payloads *payloads, uint64_t call);
