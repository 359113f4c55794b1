#include "analysis/references.h"

#include "core/model/memory.h"

#include <stdlib.h>

static void create(struct references *references, enum api_object type, uint64_t id,
                   const struct call *call) {
    if (type == OBJECT_NONE || table_get(&references->live[type], id))
        return;
    struct reference *held = table_add(&references->live[type], id, sizeof *held);
    if (held)
        *held = (struct reference){1, call->id, call->site};
}

static void create_listed(struct references *references, const struct call *call) {
    const struct value *ids = &call->outputs[OUTPUT_CREATED];
    for (int i = 0; value_items(ids) && i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        for (size_t n = 0; parameter->kind == KIND_NEW_HANDLES && n < value_items(ids); n++)
            create(references, parameter->object, ids->list[n], call);
    }
}

/* A program may get an object back from a query, and retain it again. */
static void count(struct references *references, const struct call *call) {
    enum api_object type = api_subject(call->function);
    uint64_t id = call_number(call, ROLE_SUBJECT);
    struct reference *held = table_get(&references->live[type], id);
    if (held && call->function->operation == OP_RETAIN)
        held->count++;
    else if (held && !--held->count)
        free(table_remove(&references->live[type], id));
    else if (!held && call->function->operation == OP_RETAIN && type != OBJECT_DEVICE)
        create(references, type, id, call);
}

void references_follow(struct references *references, const struct call *call) {
    const struct api_function *function = call->function;
    const struct value *freed = call_input(call, ROLE_OBJECTS);
    if (function->operation == OP_SET_ARGUMENT || function->operation == OP_QUERY ||
        (!call_succeeded(call) && !call_result(call)))
        return;
    for (size_t i = 0; function->operation == OP_FREE && i < value_items(freed); i += 2)
        if (!call_has(call, ROLE_CALLBACK)) /* else that frees them */
            free(table_remove(&references->live[OBJECT_MEMORY], freed->list[i]));
    if (function->operation == OP_RETAIN || function->operation == OP_RELEASE) {
        count(references, call);
    } else if (function->flags & API_COMMAND) {
        if (call_has(call, ROLE_EVENT))
            create(references, OBJECT_EVENT, call->id, call);
    } else if (function->id != API_program_variable) {
        create(references, memory_created_by(function) ? OBJECT_MEMORY : function->result, call_result(call),
               call);
        create_listed(references, call);
    }
}

uint64_t references_count(const struct references *references, enum api_object type,
                          struct reference *oldest) {
    const struct reference *held;
    oldest->created_by = UINT64_MAX;
    for (size_t cursor = 0; (held = table_next(&references->live[type], &cursor));)
        if (held->created_by < oldest->created_by)
            *oldest = *held;
    return references->live[type].count;
}

void references_free(struct references *references) {
    for (size_t i = 0; i < OBJECT_COUNT; i++)
        table_free(&references->live[i], free);
}
