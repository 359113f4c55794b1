#include "schema/call_payloads.h"

#include <stdlib.h>

static void clear(struct call_payloads *payloads) {
    for (size_t i = 0; i < BUFFER_COUNT(&payloads->all, struct payload); i++)
        payload_free(&BUFFER_ITEMS(&payloads->all, struct payload)[i]);
    payloads->all.size = 0;
}

void call_payloads_load(struct call_payloads *payloads, struct trace *trace, uint64_t call) {
    struct payload *next = &payloads->next;
    clear(payloads);
    if (call <= payloads->call)
        next->data = (struct data){.call = call - (call > 0), .role = INT64_MAX};
    payloads->call = call;
    while (next->data.call <= call && next->data.call != UINT64_MAX) {
        struct payload *kept = next->data.call == call ? buffer_extend(&payloads->all, sizeof *next) : NULL;
        if (kept) {
            *kept = *next;
            next->hashes = (struct buffer){0};
        } else if (payloads->all.failed) {
            error_set(&trace->database.error, "%s: out of memory", trace->database.path);
        }
        if (!trace_next_payload(trace, next))
            next->data.call = UINT64_MAX;
    }
}

static int by_role_and_index(const void *first, const void *second) {
    const struct data *a = &((const struct payload *)first)->data,
                      *b = &((const struct payload *)second)->data;
    return a->role != b->role ? (a->role > b->role) - (a->role < b->role)
                              : (a->index > b->index) - (a->index < b->index);
}

const struct payload *call_payloads_find(const struct call_payloads *payloads, enum data_role role,
                                         uint64_t index) {
    struct payload key = {.data = {.role = role, .index = index}};
    return payloads->all.size
               ? bsearch(&key, payloads->all.data, BUFFER_COUNT(&payloads->all, struct payload), sizeof key,
                         by_role_and_index)
               : NULL;
}

void call_payloads_free(struct call_payloads *payloads) {
    clear(payloads);
    buffer_free(&payloads->all);
    payload_free(&payloads->next);
}
