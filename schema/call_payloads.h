/* The payloads of one call after another, for those who walk a trace. */
#pragma once

#include "schema/trace.h"

/* A zeroed struct is at the start. */
struct call_payloads {
    struct buffer all; /* struct payload: those of the call that was loaded, by role and index */

    /* The rest is private. */
    struct payload next;
    uint64_t call;
};

#define EACH_CALL_PAYLOAD(item, payloads)                                               \
    for (const struct payload *(item) = BUFFER_ITEMS(&(payloads)->all, struct payload); \
         (item) && (const char *)(item) < (payloads)->all.data + (payloads)->all.size; (item)++)

/* Costs no query for a later call that has none. Errors are the trace's. */
void call_payloads_load(struct call_payloads *payloads, struct trace *trace, uint64_t call);

/* NULL if there is none. */
const struct payload *call_payloads_find(const struct call_payloads *payloads, enum data_role role,
                                         uint64_t index);

void call_payloads_free(struct call_payloads *payloads);
