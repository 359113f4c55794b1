#include "layer/capture/callbacks.h"

#include "layer/capture/additions.h"
#include "layer/capture/builds.h"
#include "layer/capture/pending_reads.h"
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
    thread.addition = NULL;
    struct value inputs[] = {value_number(callback->registered_by), value_number((uint32_t)status)};
    if (callback->registered_by && invocation_begin_pseudo(&invocation, API_callback, inputs)) {
        thread.call = invocation.call.id;
        pending_reads_settle_from_outside();
        invocation_end_pseudo(&invocation);
    }
    thread.inside = false;
    thread.in_callback = true;
    return before;
}

static void leave(struct thread before) {
    thread.inside = before.inside;
    thread.forwarding = before.forwarding;
    thread.in_callback = before.in_callback;
    thread.in_early_callback = before.in_early_callback;
    thread.addition = before.addition;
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
        pending_reads_take_implied(known, false);
    ((api_event_callback)callback->function)(event, status, callback->user_data);
    leave(before);
    free(callback);
}

/* For a context, a memory object or a program, whose callbacks have the same shape. */
static void CL_CALLBACK on_object(cl_program object, void *data) {
    struct callback *callback = data;
    if (callback->build && thread.addition) {
        thread.addition->held = on_object;
        thread.addition->held_program = object;
        thread.addition->held_data = data;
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
    /* It is about a call of the layer's own, or about a queue with an addition, which is then made again. */
    if ((thread.inside && !thread.forwarding) || (thread.addition && thread.addition->role != ROLE_OPTIONS))
        return;
    struct thread before = enter(callback, CL_COMPLETE);
    ((api_error_callback)callback->function)(message, details, size, callback->user_data);
    leave(before);
}

void callbacks_wrap(struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;

    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return;
    bool reports_errors = function->result == OBJECT_CONTEXT;
    *callback = (struct callback){
        invocation_pointer(invocation, ROLE_CALLBACK), invocation_pointer(invocation, ROLE_USER_DATA),
        reports_errors ? 0 : invocation->call.id, function->operation == OP_BUILD ? invocation->state : NULL};
    uintptr_t trampoline = reports_errors                           ? (uintptr_t)on_error
                           : function->operation == OP_FREE         ? (uintptr_t)on_free
                           : function->id == API_clSetEventCallback ? (uintptr_t)on_event
                                                                    : (uintptr_t)on_object;
    invocation_set(invocation, ROLE_CALLBACK, trampoline);
    invocation_set(invocation, ROLE_USER_DATA, (uintptr_t)callback);
}
