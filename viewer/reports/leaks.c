#include "viewer/reports/leaks.h"

#include <stdlib.h>

struct held {
    uint64_t references, created_by;
};

static void create(struct leaks *leaks, enum api_object type, uint64_t id, uint64_t call) {
    if (type == OBJECT_NONE || type == OBJECT_MEMORY || table_get(&leaks->live[type], id))
        return;
    struct held *held = table_add(&leaks->live[type], id, sizeof *held);
    if (held)
        *held = (struct held){1, call};
}

static void create_listed(struct leaks *leaks, const struct call *call) {
    const struct value *ids = &call->outputs[OUTPUT_CREATED];
    for (int i = 0; i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        for (size_t n = 0; parameter->kind == KIND_NEW_HANDLES && n < value_items(ids); n++)
            create(leaks, parameter->object, ids->list[n], call->id);
    }
}

void leaks_follow(struct leaks *leaks, const struct call *call) {
    const struct api_function *function = call->function;
    if (!call_succeeded(call))
        return;
    if (function->operation == OP_RETAIN || function->operation == OP_RELEASE) {
        struct table *live = &leaks->live[api_subject(function)];
        uint64_t id = call_number(call, ROLE_SUBJECT);
        struct held *held = table_get(live, id);
        if (held && function->operation == OP_RETAIN)
            held->references++;
        else if (held && !--held->references)
            free(table_remove(live, id));
    } else if (function->flags & API_COMMAND) {
        if (call_has(call, ROLE_EVENT))
            create(leaks, OBJECT_EVENT, call->id, call->id);
    } else if (function->operation != OP_QUERY) {
        create(leaks, function->result, call_result(call), call->id);
        create_listed(leaks, call);
    }
}

uint64_t leaks_count(const struct leaks *leaks, enum api_object type, uint64_t *first_call) {
    const struct held *held;
    *first_call = UINT64_MAX;
    for (size_t cursor = 0; (held = table_next(&leaks->live[type], &cursor));)
        *first_call = held->created_by < *first_call ? held->created_by : *first_call;
    return leaks->live[type].count;
}

void leaks_free(struct leaks *leaks) {
    for (size_t i = 0; i < OBJECT_COUNT; i++)
        table_free(&leaks->live[i], free);
}
