/* Keeps the commands that a program records into each command buffer, as the calls that would enqueue them.
 * The functions of cl_khr_command_buffer are not thread-safe for one buffer, so its state has no lock. */
#pragma once

#include "layer/capture/invocation.h"

struct recorded_command {
    struct kept_call enqueue;
    uint64_t recorded_by;
    struct buffer after; /* size_t: the earlier commands that it waits for */
    struct buffer
        held; /* struct object * or NULL: for each argument, or a transfer's source and destination */
    struct object *kernel; /* of a launch: its own */
    void *handle;          /* with which the program may update it */
    uint64_t sizes[3][3];  /* of a launch, once it is updated */
};

struct recorded_commands {
    struct object *queue;
    struct buffer list;    /* struct recorded_command * */
    struct table by_point; /* by 1 + a sync point: 1 + the index of its command */
    size_t barrier;        /* the same for the last barrier, or 0 */
};

#define EACH_RECORDED_COMMAND(item, commands) BUFFER_EACH (struct recorded_command *, item, &(commands)->list)

/* The version that a call with these words is meant for. */
struct command_buffer_support command_buffers_support_of(const struct api_function *function,
                                                         const uint64_t *words);

/* Those of the call's command buffer, or NULL. */
struct recorded_commands *command_buffers_commands(const struct invocation *invocation);

/* Has a launch keep the object that this argument now names, in place of the one before. */
void command_buffers_hold_argument(const struct invocation *invocation, struct recorded_command *launch,
                                   size_t index);

hook command_buffers_created, command_buffers_recorded, command_buffers_before_release;
