/* A callback tells the program that something has ended, and may call OpenCL, on a driver's thread or inside
 * the registering call. So each gets a place in the order of calls, and pending results are taken before it
 * runs. */
#include "layer/additions.h"
#include "layer/hooks.h"
#include "layer/pending.h"
#include "layer/state.h"

#include <stdlib.h>

struct callback {
    void *function, *user_data;
    uint64_t registered_by;
    struct build *build;
};

/* Returns the state to restore afterwards. */
static struct thread enter(const struct callback *callback, cl_int status) {
    struct thread before = thread;
    struct invocation invocation;
    thread.in_early_callback |= status > CL_COMPLETE;
    thread.trial = NULL;
    if (callback->registered_by &&
        intercept_begin_pseudo(&invocation, API_callback, value_number(callback->registered_by),
                               value_number((uint32_t)status)))
        intercept_end_pseudo(&invocation);
    thread.inside = false;
    thread.in_callback = true;
    return before;
}

static void leave(struct thread before) {
    thread.inside = before.inside;
    thread.forwarding = before.forwarding;
    thread.in_callback = before.in_callback;
    thread.in_early_callback = before.in_early_callback;
    thread.trial = before.trial;
}

/* A GPU's driver may call a command running before an earlier read has reached the host. */
static bool starts_in_order(const struct object *queue) {
    return queue && queue->type == OBJECT_QUEUE && queue->queue.device && queue->queue.device->device.is_cpu;
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data) {
    struct callback *callback = data;
    struct thread before = enter(callback, status);
    const struct object *known = status == CL_RUNNING ? handles_find(event, OBJECT_EVENT) : NULL;
    if (known && starts_in_order(known->event.queue))
        pending_take_implied(known, false);
    ((api_event_callback)callback->function)(event, status, callback->user_data);
    leave(before);
    free(callback);
}

/* For a context, a memory object or a program, whose callbacks have the same shape. */
static void CL_CALLBACK on_object(cl_program object, void *data) {
    struct callback *callback = data;
    if (callback->build && thread.trial) {
        thread.trial->held = on_object;
        thread.trial->held_program = object;
        thread.trial->held_data = data;
        return;
    }
    if (callback->build) {
        bool was_inside = thread.inside;
        thread.inside = true;
        builds_ended(callback->build, object);
        thread.inside = was_inside;
    }
    struct thread before = enter(callback, CL_COMPLETE);
    ((api_program_callback)callback->function)(object, callback->user_data);
    leave(before);
    if (!callback->build) /* a driver may report a build once per device */
        free(callback);
}

static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers, void *data) {
    struct callback *callback = data;
    struct thread before = enter(callback, CL_COMPLETE);
    ((api_free_callback)callback->function)(queue, count, pointers, callback->user_data);
    leave(before);
    free(callback);
}

static void CL_CALLBACK on_error(const char *message, const void *details, size_t size, void *data) {
    struct callback *callback = data;
    /* It is about a call of the layer's own, or about a trial for a queue, which is then made again. */
    if ((thread.inside && !thread.forwarding) || (thread.trial && thread.trial->role != ROLE_OPTIONS))
        return;
    struct thread before = enter(callback, CL_COMPLETE);
    ((api_error_callback)callback->function)(message, details, size, callback->user_data);
    leave(before);
}

void callbacks_wrap(struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;
    uint64_t *words = &invocation->words[api_position(function, ROLE_CALLBACK)];
    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return;
    bool reports_errors = function->result == OBJECT_CONTEXT;
    *callback =
        (struct callback){(void *)words[0], (void *)words[1], reports_errors ? 0 : invocation->call.id,
                          function->operation == OP_BUILD ? invocation->state : NULL};
    words[0] = reports_errors                           ? (uintptr_t)on_error
               : function->operation == OP_FREE         ? (uintptr_t)on_free
               : function->id == API_clSetEventCallback ? (uintptr_t)on_event
                                                        : (uintptr_t)on_object;
    words[1] = (uintptr_t)callback;
}
