#include "replay/extract/needs.h"

#include "core/model/memory.h"
#include "schema/lookup.h"

#include <stdlib.h>

/* An object, with those that it is made from. */
struct node {
    bool needed;
    struct buffer references;
};

static struct node *node_of(struct needs *needs, enum api_object type, uint64_t id) {
    struct node *node = table_get(&needs->objects[type], id);
    return node ? node : table_add(&needs->objects[type], id, sizeof *node);
}

static void refer(struct node *node, enum api_object type, uint64_t id) {
    if (node && id)
        buffer_append(&node->references, &(struct object_name){type, id}, sizeof(struct object_name));
}

void needs_add(struct needs *needs, enum api_object type, uint64_t id) {
    if (needs_has(needs, type, id))
        return;
    struct node stack = {0};
    refer(&stack, type, id);
    while (stack.references.size) {
        stack.references.size -= sizeof(struct object_name);
        struct object_name top = BUFFER_ITEMS(
            &stack.references, struct object_name)[BUFFER_COUNT(&stack.references, struct object_name)];
        struct node *node = node_of(needs, top.type, top.id);
        if (node && !node->needed) {
            node->needed = true;
            buffer_append(&stack.references, node->references.data, node->references.size);
        }
    }
    buffer_free(&stack.references);
}

bool needs_has(const struct needs *needs, enum api_object type, uint64_t id) {
    const struct node *node = table_get(&needs->objects[type], id);
    return node && node->needed;
}

static void refer_to_inputs(struct node *node, const struct call *call) {
    if (node)
        call_named_objects(call, &node->references);
}

void needs_observe(struct needs *needs, struct trace *trace, const struct call *call) {
    const struct api_function *function = call->function;
    const struct value *created = &call->outputs[OUTPUT_CREATED];
    enum api_object type = memory_created_by(function) ? OBJECT_MEMORY : function->result;
    if (function->operation == OP_BUILD && !type) {
        refer_to_inputs(node_of(needs, OBJECT_PROGRAM, call_number(call, ROLE_PROGRAM)), call);
    } else if (function->operation == OP_CREATE && !type) {
        type = call_has(call, ROLE_PROGRAM) ? OBJECT_KERNEL : OBJECT_DEVICE;
        for (size_t i = 0; i < value_items(created); i++) {
            struct node *node = node_of(needs, type, created->list[i]);
            refer_to_inputs(node, call);
            if (type == OBJECT_DEVICE) /* the parts of a device are made together */
                refer(node, type, created->list[(i + 1) % created->count]);
        }
    } else if (type && type != OBJECT_EVENT) {
        struct node *node = node_of(needs, type, call_result(call));
        if (function->id != API_clCloneKernel)
            refer_to_inputs(node, call);
        for (size_t i = 0; type == OBJECT_CONTEXT && i < value_items(created); i++)
            refer(node, OBJECT_DEVICE, created->list[i]);
        if (function->id == API_clCreateProgramWithBinary)
            refer(node, type, lookup_program(trace, call_result(call)).origin_program);
    }
}

static void free_node(void *node) {
    buffer_free(&((struct node *)node)->references);
    free(node);
}

void needs_free(struct needs *needs) {
    for (size_t type = 0; type < OBJECT_COUNT; type++)
        table_free(&needs->objects[type], free_node);
}
