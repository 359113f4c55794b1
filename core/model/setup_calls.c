#include "core/model/setup_calls.h"

#include "core/model/memory.h"
#include "core/model/transfer.h"

#include <stdlib.h>

/* A later call takes the place of an earlier one with the same key. An argument's key is 1 + its index. */
#define KEY_OF_INFO(name) ((uint64_t)1 << 62 | (name))
#define KEY_OF_CALL(call) ((uint64_t)1 << 63 | (call))

struct kept {
    uint64_t key, call;
    struct buffer needs; /* struct node * */
};

struct node {
    struct object_name name;
    bool is_released;
    uint64_t dependents;
    struct table calls;    /* struct kept, by key */
    struct buffer retains; /* the ids of those that no release has undone */
};

static struct node *find(const struct setup_calls *setup, enum api_object type, uint64_t id) {
    return table_get(&setup->objects[type], id);
}

static void free_kept(void *kept) {
    buffer_free(&((struct kept *)kept)->needs);
    free(kept);
}

static void free_node(void *item) {
    struct node *node = item;
    table_free(&node->calls, free_kept);
    buffer_free(&node->retains);
    free(node);
}

/* Takes a dependent from each node of the list, which it empties, and removes those that nothing needs. */
static void let_go(struct setup_calls *setup, struct buffer *nodes) {
    while (nodes->size) {
        nodes->size -= sizeof(struct node *);
        struct node *node = BUFFER_ITEMS(nodes, struct node *)[BUFFER_COUNT(nodes, struct node *)];
        if (--node->dependents || !node->is_released)
            continue;
        const struct kept *kept;
        for (size_t cursor = 0; (kept = table_next(&node->calls, &cursor));)
            buffer_append(nodes, kept->needs.data, kept->needs.size);
        free_node(table_remove(&setup->objects[node->name.type], node->name.id));
    }
}

static void add_need(struct setup_calls *setup, struct buffer *needs, struct node *needed) {
    buffer_append(needs, &needed, sizeof needed);
    needed->dependents++;
    setup->failed |= needs->failed;
}

static struct kept *kept_at(struct setup_calls *setup, struct node *node, uint64_t key) {
    struct kept *kept = table_get(&node->calls, key);
    if (kept)
        let_go(setup, &kept->needs);
    else if ((kept = table_add(&node->calls, key, sizeof *kept)))
        kept->key = key;
    setup->failed |= !kept;
    return kept;
}

static void keep(struct setup_calls *setup, struct node *node, uint64_t key, const struct call *call) {
    if (!node)
        return;
    struct kept *kept = kept_at(setup, node, key);
    if (!kept)
        return;
    kept->call = call->id;
    setup->names.size = 0;
    call_named_objects(call, &setup->names);
    BUFFER_EACH (const struct object_name, name, &setup->names) {
        struct node *needed = find(setup, name->type, name->id);
        if (needed && needed != node)
            add_need(setup, &kept->needs, needed);
    }
}

static struct node *create(struct setup_calls *setup, enum api_object type, uint64_t id,
                           const struct call *call) {
    struct node *node =
        id && !find(setup, type, id) ? table_add(&setup->objects[type], id, sizeof *node) : NULL;
    if (node)
        node->name = (struct object_name){type, id};
    keep(setup, node, KEY_OF_CALL(call->id), call);
    return node;
}

/* A clone has the arguments that were set on its original before, whatever that gets later. */
static void inherit(struct setup_calls *setup, struct node *clone, const struct node *original) {
    const struct kept *from;
    for (size_t cursor = 0; clone && original && (from = table_next(&original->calls, &cursor));) {
        struct kept *kept = kept_at(setup, clone, from->key);
        if (!kept)
            return;
        kept->call = from->call;
        BUFFER_EACH (struct node *, needed, &from->needs)
            add_need(setup, &kept->needs, *needed);
    }
}

/* The last release is never kept: a replay just holds the object for longer. */
static void release(struct setup_calls *setup, struct node *node) {
    if (node && node->retains.size) {
        node->retains.size -= sizeof(uint64_t);
    } else if (node) {
        struct buffer list = {0};
        node->is_released = true;
        add_need(setup, &list, node);
        let_go(setup, &list);
        buffer_free(&list);
    }
}

static void add_creation(struct setup_calls *setup, const struct call *call, struct node *subject) {
    const struct value *created = &call->outputs[OUTPUT_CREATED];
    enum api_object type = memory_created_by(call->function) ? OBJECT_MEMORY : call->function->result;
    for (size_t i = 0; !type && i < value_items(created); i++)
        create(setup, call_has(call, ROLE_PROGRAM) ? OBJECT_KERNEL : OBJECT_DEVICE, created->list[i], call);
    struct node *node = type && type != OBJECT_EVENT ? create(setup, type, call_result(call), call) : NULL;
    if (call->function->id == API_clCloneKernel)
        inherit(setup, node, subject);
    /* Sub-devices are few, and a context names them only among its outputs. */
    for (size_t i = 0; !type && !call_has(call, ROLE_PROGRAM) && i < value_items(created); i++)
        if ((node = find(setup, OBJECT_DEVICE, created->list[i])))
            node->dependents++;
}

static void add_command(struct setup_calls *setup, const struct call *call) {
    if (call->function->operation == OP_MAP) {
        uint64_t memory = transfer_memory(call, ROLE_SRC);
        keep(setup, find(setup, OBJECT_MEMORY, memory), KEY_OF_CALL(call->id), call);
        setup->failed |= memory && !table_put(&setup->maps, call->id, (void *)(uintptr_t)memory);
    } else if (call->function->operation == OP_UNMAP) {
        uint64_t map = call_number(call, ROLE_MAPPING);
        struct node *node = find(setup, OBJECT_MEMORY, (uintptr_t)table_remove(&setup->maps, map));
        struct kept *kept = node ? table_remove(&node->calls, KEY_OF_CALL(map)) : NULL;
        if (kept) {
            let_go(setup, &kept->needs);
            free_kept(kept);
        }
    }
}

/* The binaries of a program may be loaded later, and a replay on another device then needs its source. */
static bool gives_binaries(const struct call *call) {
    return call->function->id == API_clGetProgramInfo && call_number(call, ROLE_NAME) == CL_PROGRAM_BINARIES;
}

void setup_calls_add(struct setup_calls *setup, const struct call *call) {
    const struct api_function *function = call->function;
    enum api_operation operation = function->operation;
    if (!call_succeeded(call) || operation == OP_LAUNCH)
        return;
    struct node *subject = find(setup, api_subject(function), call_number(call, ROLE_SUBJECT));
    const struct value *freed = call_input(call, ROLE_OBJECTS);
    if (operation == OP_SET_ARGUMENT) {
        keep(setup, subject, 1 + call_number(call, ROLE_INDEX), call);
    } else if (function->id == API_clSetKernelExecInfo) {
        keep(setup, subject, KEY_OF_INFO(call_number(call, ROLE_NAME)), call);
    } else if (operation == OP_FREE) {
        for (size_t i = 0; !call_has(call, ROLE_CALLBACK) && i < value_items(freed); i += 2)
            release(setup, find(setup, OBJECT_MEMORY, freed->list[i]));
    } else if (function->flags & API_COMMAND) {
        add_command(setup, call);
    } else if (operation == OP_CREATE || operation == OP_ALLOCATE || function->result) {
        add_creation(setup, call, subject);
    } else if (subject && operation == OP_RETAIN) {
        buffer_append(&subject->retains, &call->id, sizeof call->id);
        setup->failed |= subject->retains.failed;
    } else if (operation == OP_RELEASE) {
        release(setup, subject);
    } else if (subject && gives_binaries(call)) {
        subject->dependents++;
    } else if (operation == OP_BUILD || function->id == API_clSetProgramSpecializationConstant ||
               function->id == API_clSetCommandQueueProperty ||
               function->id == API_clSetDefaultDeviceCommandQueue) {
        keep(setup, subject, KEY_OF_CALL(call->id), call);
    }
}

void setup_calls_list(const struct setup_calls *setup, struct buffer *out) {
    const struct node *node;
    const struct kept *kept;
    for (size_t type = 0; type < OBJECT_COUNT; type++) {
        for (size_t cursor = 0; (node = table_next(&setup->objects[type], &cursor));) {
            buffer_append(out, node->retains.data, node->retains.size);
            for (size_t inner = 0; (kept = table_next(&node->calls, &inner));)
                buffer_append(out, &kept->call, sizeof kept->call);
        }
    }
}

void setup_calls_list_objects(const struct setup_calls *setup, enum api_object type, struct buffer *out) {
    const struct node *node;
    for (size_t cursor = 0; (node = table_next(&setup->objects[type], &cursor));)
        buffer_append(out, &node->name.id, sizeof node->name.id);
}

void setup_calls_free(struct setup_calls *setup) {
    for (size_t type = 0; type < OBJECT_COUNT; type++)
        table_free(&setup->objects[type], free_node);
    table_free(&setup->maps, NULL);
    buffer_free(&setup->names);
}
