/* A call of the plan, with its arguments as the words that this machine's driver takes. */
#pragma once

#include "replay/run/player.h"

/* Handlers may change `words`, or change `call` and prepare it again. */
struct driver_call {
    const struct step *step;
    struct call call;
    void *target; /* NULL if the devices in use lack the function */
    uint64_t words[API_MAX_PARAMETERS];
    uint64_t result;
    cl_int status;
    cl_event event; /* of a command, if it has one; released after the handler */
    bool needs_event;
    struct command_buffer_support support; /* of the driver, for a function of that extension */
    struct live *queue;
    size_t scratch_used;
    struct buffer allocations; /* void * */
};

/* Makes one kind of call, with whatever it needs beside its recorded arguments. */
typedef void handler(struct player *player, struct driver_call *current);

void driver_call_start(struct driver_call *current, const struct step *step);

/* Sets the target, the queue and the words from `call`. False if that names an object that does not exist
 * here, or has an argument that was not recorded. Pointers to the program's own memory get a large, harmless
 * region, for handlers to replace. */
bool driver_call_prepare(struct player *player, struct driver_call *current);

/* call_become(), and prepares it again. */
void driver_call_become(struct player *player, struct driver_call *current, enum api_id id);

/* Zeroed memory that lasts until the call is freed. */
void *driver_call_alloc(struct player *player, struct driver_call *current, size_t size);
void driver_call_free(struct driver_call *current);

/* Whether the devices in use are new enough to have the function. */
bool driver_call_is_available(const struct player *player, const struct api_function *function);

/* The context that a call's objects belong to, or NULL. */
struct live *driver_call_context(const struct player *player, const struct call *call);

/* The argument with a role that the function has, and the one that holds its length. */
static inline uint64_t *driver_call_word(struct driver_call *current, enum api_role role) {
    return &current->words[api_position(current->call.function, role)];
}

static inline uint64_t *driver_call_length(struct driver_call *current, enum api_role role) {
    return &current->words[api_length_position(current->call.function, role)];
}
