/* Records one call: its entry, the hooks that its function needs, the driver's call, and its exit. */
#pragma once

#include "core/call.h"
#include "core/transfer.h"
#include "layer/handles.h"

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

uint64_t intercept(const struct api_function *function, void *target, uint64_t *words, void *site);

/* Records the entry of something that is not an OpenCL call, with up to two arguments. False if nothing is
 * being recorded; otherwise intercept_end_pseudo() must follow. */
bool intercept_begin_pseudo(struct invocation *invocation, enum api_id id, struct value first,
                            struct value second);
void intercept_end_pseudo(struct invocation *invocation);

/* Collects the timings that are ready, for the last time: the driver may be about to go. */
void intercept_collect_last(void);

/* In a forked child: drops what the modules know of the parent. */
void intercept_forget(void);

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

/* The length of the wait list, which stands just before it. */
static inline uint64_t *invocation_wait_count(struct invocation *invocation) {
    return &invocation->words[api_position(invocation->call.function, ROLE_WAIT_LIST) - 1];
}
