/* Follows data from launches to results: which kernels a result can tell about, and what else it rests on
 * that a recording does not show. Its size follows the live objects. */
#pragma once

#include "analysis/finding.h"
#include "analysis/remarks.h"
#include "schema/trace.h"

enum doubt {
    DOUBT_ORDER = 1, /* commands that threads put on one queue at once, in an order that is not known */
    DOUBT_HOST_MEMORY =
        2, /* memory that the program may have changed with no call, and the recording not seen it */
    DOUBT_UNCHECKED = 4 /* the same, where the recording checked none of it or only a sample */
};

struct data_flow;

/* Errors are the trace's. With `as_run`, results come in the order of walk_as_run(). */
struct data_flow *data_flow_start(struct trace *trace, bool as_run);
void data_flow_end(struct data_flow *flow);

/* These take results in the order of their calls. The first notes that one was compared. The second gives the
 * enum doubt bits of one. */
void data_flow_compared(struct data_flow *flow, const struct data *result);
unsigned data_flow_doubts(struct data_flow *flow, const struct data *result);

/* Whether a result's command waited for a user event that failed. Some drivers call it complete all the same.
 */
bool data_flow_is_cancelled(struct data_flow *flow, const struct data *result);

/* Adds the launched kernels whose output reached no compared result. Returns whether that is all of them. */
bool data_flow_list_unread(const struct data_flow *flow, struct remarks *kernels);

/* Of the findings that `involved` has under their calls, the gravest that a result can rest on; or NULL. */
const struct finding *data_flow_suspect(struct trace *trace, const struct table *involved,
                                        const struct data *result);

/* The first launch that may read an object, through any alias, or 0. */
uint64_t data_flow_first_reader(struct trace *trace, uint64_t memory);
