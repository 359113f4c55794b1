/* One call of the recorded program, with cltape's ids in place of handles and addresses. */
#pragma once

#include "core/api/api.h"
#include "core/api/value.h"

/* What a call gave back. Only functions with an output of that sort have it. */
enum call_output {
    /* The id of the object or allocation returned, or opaque for another pointer. For a profiling query that
     * a driver answered before the command had ended, the command's status. */
    OUTPUT_RESULT,
    OUTPUT_CREATED, /* ids written to an array; for a context, its devices */
    OUTPUT_INFO,    /* the answer to a query */
    OUTPUT_NUMBERS, /* the numbers written through pointers, in parameter order */
    OUTPUT_COUNT
};

struct call {
    const struct api_function *function;
    uint64_t id;
    uint32_t thread;
    bool returned;
    /* The program did not make it: it spells out what a call on a command buffer does. Such commands come
     * just before their clEnqueueCommandBufferKHR, which ends when they have. */
    bool is_implied;
    cl_int status;
    int64_t start, end; /* nanoseconds */
    uint64_t site;      /* where the program made it, or 0 */
    struct value inputs[API_MAX_PARAMETERS];
    struct value outputs[OUTPUT_COUNT];
};

/* The argument with this role; VALUE_NULL if the function has none. */
static inline const struct value *call_input(const struct call *call, enum api_role role) {
    static const struct value ABSENT = {.tag = VALUE_NULL};
    int at = api_position(call->function, role);
    return at < 0 ? &ABSENT : &call->inputs[at];
}

static inline uint64_t call_number(const struct call *call, enum api_role role) {
    return value_as_number(call_input(call, role));
}

static inline bool call_has(const struct call *call, enum api_role role) {
    return call_input(call, role)->tag != VALUE_NULL;
}

static inline bool call_succeeded(const struct call *call) {
    return call->returned && call->status == CL_SUCCESS;
}

/* The id of the object or allocation that the call returned, or 0. */
static inline uint64_t call_result(const struct call *call) {
    return value_as_number(&call->outputs[OUTPUT_RESULT]);
}

/* The properties that a queue is created with, in either form of the call. */
static inline uint64_t call_queue_properties(const struct call *call) {
    uint64_t properties = call_number(call, ROLE_FLAGS);
    value_property(call_input(call, ROLE_PROPERTIES), CL_QUEUE_PROPERTIES, &properties);
    return properties;
}

/* Whether the program made the call, or had it in a command buffer. The others are the recorder's own. */
static inline bool call_is_programs(const struct call *call) {
    enum api_id id = call->function->id;
    if (call->is_implied)
        return (call->function->flags & API_COMMAND) && !(call->returned && call->status);
    return id != API_callback && id != API_completed && id != API_checkpoint && id != API_program_variable;
}

/* Whether the driver took the call on: it succeeded, or it never returned. */
static inline bool call_accepted(const struct call *call) {
    return !call->returned || call->status == CL_SUCCESS;
}

/* Several times faster than an assignment, which compilers make a `rep movs` of. */
static inline void call_copy(struct call *to, const struct call *from) {
    memcpy(to, from, (size_t)((const char *)&from->inputs[from->function->count] - (const char *)from));
    memcpy(to->outputs, from->outputs, sizeof to->outputs);
}

/* Whether the command had ended when its call returned, on any driver. In OpenCL 1.2, a blocking write may
 * return once it has copied its source, and on Intel's CPU runtime a small one does. */
bool call_surely_blocks(const struct call *call);

/* The event that a query showed to have ended, or 0. */
uint64_t call_shows_ended(const struct call *call);

struct object_name {
    enum api_object type;
    uint64_t id;
};

/* Appends a struct object_name for each object or allocation that one of the arguments names. */
void call_named_objects(const struct call *call, struct buffer *out);

/* Changes an argument, if the function has it. The length of a list of handles or sizes changes with it. */
void call_set(struct call *call, enum api_role role, struct value value);

/* Makes it a call of another function, with the arguments that have the same role or name there. */
void call_become(struct call *call, enum api_id id);

/* A call that owns its bytes and lists. */
struct kept_call {
    struct call call;
    struct buffer encoded, lists;
};

/* False when out of memory. It must be freed even then. */
bool call_keep(struct kept_call *kept, const struct call *call);
void call_free_kept(struct kept_call *kept);
