#include "layer/entry/intercept.h"

#include "layer/capture/additions.h"
#include "layer/capture/arguments.h"
#include "layer/capture/call_sites.h"
#include "layer/capture/callbacks.h"
#include "layer/capture/checkpoints.h"
#include "layer/capture/clock.h"
#include "layer/capture/command_buffers.h"
#include "layer/capture/command_events.h"
#include "layer/capture/hooks.h"
#include "layer/capture/own_callbacks.h"
#include "layer/capture/pending_reads.h"
#include "layer/capture/quiet_moments.h"
#include "layer/capture/stacks.h"
#include "layer/entry/session.h"
#include "layer/transport/channel.h"

#include <errno.h>

/* A failed link has a program for its log. PoCL gives a dummy context where it has no device of the type. */
static bool fails_with_handle(const struct api_function *function) {
    return function->id == API_clLinkProgram || function->id == API_clCreateContextFromType;
}

static uint64_t invoke(const struct api_function *function, void *target, const uint64_t *words) {
    return function->flags & API_BUFFERED
               ? command_buffers_invoke(command_buffers_support_of(function, words), function, target, words)
               : function->invoke(target, words);
}

static void forward(struct invocation *invocation) {
    struct call *call = &invocation->call;
    const struct api_function *function = call->function;
    int at = api_position(function, ROLE_ERRCODE);
    cl_int status = CL_SUCCESS;
    if (at >= 0 && !invocation->words[at])
        invocation->words[at] = (uintptr_t)&status;
    thread.forwarding = true;
    invocation->result = invoke(function, invocation->target, invocation->words);
    thread.forwarding = false;
    if (function->returns == RETURNS_STATUS)
        call->status = (cl_int)invocation->result;
    else if (at >= 0 && (!invocation->result || fails_with_handle(function)))
        call->status = *(cl_int *)invocation->words[at];
    if (at >= 0 && invocation->words[at] == (uintptr_t)&status)
        invocation->words[at] = 0;
}

static void note_gaps(const struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;
    const char *why = function->flags & API_INTEROP  ? "shares an object with a graphics API"
                      : function->flags & API_NATIVE ? "runs a native kernel, which is the program's own code"
                                                     : "was given an object that no recorded call made";
    if (call_succeeded(&invocation->call) && function->operation != OP_QUERY)
        channel_gap(invocation->call.id, "%s %s", function->name, why);
}

/* A query can, if it may be a poll. */
static bool can_be_at_fault(const struct api_function *function) {
    return function->operation != OP_QUERY || api_subject(function) == OBJECT_EVENT;
}

static uint64_t site_of(const struct api_function *function, void *return_address) {
    uint64_t site = can_be_at_fault(function) ? call_sites_note(return_address) : 0;
    return site && layer_wants(OPTION_STACKS) && layer.phase == PHASE_RECORDING ? stacks_note(site) : site;
}

static uint64_t record(const struct api_function *function, void *target, uint64_t *words, void *site,
                       int *error) {
    struct invocation invocation;
    struct call *call = &invocation.call;
    const struct hooks *hooks = hooks_of(function);
    bool command = function->flags & API_COMMAND;
    invocation_start(&invocation, function);
    invocation.words = words;
    invocation.target = target;
    arguments_capture(&invocation);
    call->site = site_of(function, site);
    if (hooks->ahead)
        hooks->ahead(&invocation);
    invocation_send_entry(&invocation, call->site);

    thread.call = call->id;
    bool syncs = (function->flags & API_SYNC) || invocation_word(&invocation, ROLE_BLOCKING);
    if (syncs && (function->operation == OP_RELEASE || function->operation == OP_QUERY))
        command_events_collect(); /* held events would keep objects alive, and show in their counts */
    else if (syncs)
        command_events_collect_old(call->start); /* this call may never return */
    if (syncs && (function->id == API_clReleaseContext || function->id == API_clReleaseCommandQueue ||
                  function->id == API_clGetContextInfo || function->id == API_clGetCommandQueueInfo))
        own_callbacks_release_events();
    if (hooks->before)
        hooks->before(&invocation);
    if (invocation_word(&invocation, ROLE_CALLBACK))
        callbacks_wrap(&invocation);
    if (command)
        command_events_before(&invocation);
    errno = *error;
    if (!invocation.answered)
        forward(&invocation);
    if (thread.addition && additions_withdraw(&invocation))
        forward(&invocation);
    *error = errno;
    call->end = clock_now();
    call->returned = true;

    if (command)
        command_events_enqueued(&invocation);
    if (function->returns >= RETURNS_HANDLE && function->operation != OP_BUILD)
        arguments_capture_result(&invocation);
    thread.call = call->id; /* a callback may have made others */
    if (syncs)
        pending_reads_settle();
    if (hooks->after)
        hooks->after(&invocation);
    if (command)
        command_events_after(&invocation);
    if (syncs && function->operation != OP_RELEASE && function->operation != OP_QUERY)
        command_events_collect();
    if (function->operation == OP_QUERY || function->positions[ROLE_RETURNED])
        arguments_capture_answers(&invocation);
    if (thread.in_early_callback && call_shows_ended(call))
        pending_reads_take_implied(invocation_subject(&invocation), true);
    if (invocation.unknown || (function->flags & (API_INTEROP | API_NATIVE)))
        note_gaps(&invocation);
    invocation_send_exit(&invocation);
    if (hooks->returned)
        hooks->returned(&invocation);
    return invocation.result;
}

static bool recording(void) {
    enum phase phase = atomic_load_explicit(&layer.phase, memory_order_acquire);
    return phase == PHASE_RECORDING || (phase == PHASE_NEW && session_start());
}

uint64_t intercept(const struct api_function *function, void *target, uint64_t *words, void *site) {
    /* What was hidden stays hidden after recording has stopped, so the hooks still run; records are dropped.
     */
    if (thread.inside || (!recording() && !layer.ever_recorded))
        return invoke(function, target, words);
    int error = errno;
    thread.inside = true;
    thread.caller_frame = (uintptr_t)words;
    bool keeps_last = layer_wants(OPTION_KEEP_LAST);
    if (keeps_last)
        quiet_moments_enter();
    uint64_t result = record(function, target, words, site, &error);
    if (keeps_last) {
        checkpoints_take_if_due();
        quiet_moments_leave();
    }
    thread.inside = false;
    errno = error;
    return result;
}

LAYER_EXPORT void cltape_mark(const char *name) {
    struct invocation invocation;
    int saved = errno;
    if (name && recording() &&
        invocation_begin_pseudo(&invocation, API_cltape_mark, (struct value[]){value_text(name)}))
        invocation_end_pseudo(&invocation);
    errno = saved;
}
