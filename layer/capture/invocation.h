/* One call on its way through the layer. */
#pragma once

#include "core/model/transfer.h"
#include "layer/capture/handles.h"

struct invocation {
    struct call call;
    uint64_t *words; /* the arguments that the driver gets; hooks may change them */
    void *target;
    uint64_t result;
    bool answered;    /* a hook has set `result` and the status, and the driver is not called */
    bool unknown;     /* some handle among the arguments is not known */
    bool needs_event; /* a hook wants `event` even with no device timing */
    struct object *queue;
    cl_event event;      /* of the command, once it is enqueued, if there is one */
    struct buffer ahead; /* cl_event: ours, which the command waits for; released after the call */
    void *state;         /* for the hooks, from before the driver's call to after it */
    uint64_t stores;     /* payloads of DATA_STORE so far */

    /* Memory that lasts until the call returns. */
    size_t used;
    uint64_t small[64];
    void **large;
};

/* What an irregular function needs beyond its arguments and results. */
typedef void hook(struct invocation *invocation);

void invocation_start(struct invocation *invocation, const struct api_function *function);

/* The two records of a call. The first gives it its id, and the second ends the invocation. */
void invocation_send_entry(struct invocation *invocation, uint64_t site);
void invocation_send_exit(struct invocation *invocation);

/* Records the entry of something that is not an OpenCL call, with its arguments in order. False if nothing is
 * being recorded; otherwise invocation_end_pseudo() must follow. */
bool invocation_begin_pseudo(struct invocation *invocation, enum api_id id, const struct value *inputs);
void invocation_end_pseudo(struct invocation *invocation);

/* Uninitialised memory that lasts until the call returns, or NULL. */
void *invocation_alloc(struct invocation *invocation, size_t size);

/* Answers in the driver's place. */
void invocation_answer(struct invocation *invocation, cl_int status);

/* Answers a query in the driver's place. */
void invocation_answer_info(struct invocation *invocation, const void *value, size_t size);

/* The argument with this role, as the driver gets it; 0 if the function has none. */
static inline uint64_t invocation_word(const struct invocation *invocation, enum api_role role) {
    int at = api_position(invocation->call.function, role);
    return at < 0 ? 0 : invocation->words[at];
}

static inline void *invocation_pointer(const struct invocation *invocation, enum api_role role) {
    return (void *)invocation_word(invocation, role);
}

/* Changes an argument that the function has. */
static inline void invocation_set(struct invocation *invocation, enum api_role role, uint64_t word) {
    invocation->words[api_position(invocation->call.function, role)] = word;
}

/* The argument that holds the length of the one with this role, which must have such a one. */
static inline uint64_t *invocation_length(const struct invocation *invocation, enum api_role role) {
    return &invocation->words[api_length_position(invocation->call.function, role)];
}

/* The object that the call takes first, or NULL. */
static inline struct object *invocation_subject(const struct invocation *invocation) {
    return handles_find(invocation_pointer(invocation, ROLE_SUBJECT), api_subject(invocation->call.function));
}
