/* Turns one recorded call into C: its arguments from the API description, and whatever its handler adds. */
#pragma once

#include "viewer/export/c/script.h"

typedef void emitter(struct script *script, struct statement *statement);

/* calls.c */
void calls_emit(struct script *script);

/* The call with its status checked, and with a variable for the object or event that it makes. */
emitter calls_regular;

/* Makes it a call of another function, with the arguments that have the same role or name there. */
void calls_become(struct statement *statement, enum api_id id);

/* The argument with this role, which the function must have. */
static inline struct value *calls_input(struct statement *statement, enum api_role role) {
    return &statement->call.inputs[api_position(statement->call.function, role)];
}

/* arguments.c: appends "clFlush(queue1)". */
void arguments_call(struct script *script, const struct statement *statement, struct buffer *out);

/* programs.c */
emitter programs_source, programs_binary, programs_il, programs_compile, programs_kernels;

/* transfers.c */
emitter transfers_create, transfers_allocate, transfers_free, transfers_move, transfers_open_map,
    transfers_close_map;

/* Writes what the host stored in fine-grained memory before the current call. */
void transfers_stores(struct script *script);

/* checks.c: `memory` and `rows` are expressions for where the host has the bytes of `region`. */
void checks_result(struct script *script, const struct payload *payload, const struct region *region,
                   const char *memory, const char *rows, bool later);
void checks_shared(struct script *script);
emitter checks_launch;

/* order.c */
emitter order_finish, order_events, order_query, order_user_event, order_callback, order_told;

/* Whether the current call must not block, since a later call of another thread may be what ends it. */
bool order_defers(const struct script *script);

/* Notes that the current call has a flight. With `defer`, it is waited for at the place where it returned. */
void order_track(struct script *script, bool defer);

/* Waits for a call's flight, if it has one. */
void order_wait_for(struct script *script, uint64_t call);

/* The deferred waits that ended before this call; UINT64_MAX ends the program. */
void order_before(struct script *script, uint64_t call);
