#include "layer/intercept.h"

#include "layer/additions.h"
#include "layer/allocations.h"
#include "layer/capture.h"
#include "layer/channel.h"
#include "layer/clock.h"
#include "layer/commands.h"
#include "layer/extensions.h"
#include "layer/hooks.h"
#include "layer/host_copies.h"
#include "layer/live.h"
#include "layer/mappings.h"
#include "layer/payloads.h"
#include "layer/pending.h"
#include "layer/route.h"
#include "layer/session.h"
#include "layer/shared.h"
#include "layer/sites.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

struct hooks {
    hook *before, *after;
};

static void wrap_extension(struct invocation *invocation) {
    if (invocation->result && call_input(&invocation->call, ROLE_NAME)->tag == VALUE_BYTES)
        invocation->result =
            (uintptr_t)extensions_wrap(invocation_pointer(invocation, ROLE_NAME), (void *)invocation->result);
}

static void count_reference(struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;
    struct object *object = handles_find((void *)invocation->words[0], function->parameters[0].object);
    int change = function->operation == OP_RETAIN ? 1 : -1;
    if (object && atomic_fetch_add(&object->references, change) == -change && object->type == OBJECT_EVENT)
        events_released(object);
}

/* By function, where one has hooks of its own, and otherwise by operation. */
static const struct hooks BY_FUNCTION[API_COUNT] = {
    [API_clGetPlatformIDs] = {NULL, devices_platforms_found},
    [API_clGetDeviceIDs] = {NULL, devices_found},
    [API_clCreateSubDevices] = {NULL, devices_found},
    [API_clCreateSubDevicesEXT] = {NULL, devices_found},
    [API_clGetExtensionFunctionAddress] = {NULL, wrap_extension},
    [API_clGetExtensionFunctionAddressForPlatform] = {NULL, wrap_extension},
    [API_clCreateContext] = {NULL, devices_context_created},
    [API_clCreateContextFromType] = {NULL, devices_context_created},
    [API_clCreateCommandQueue] = {queues_before_create, queues_created},
    [API_clCreateCommandQueueWithProperties] = {queues_before_create, queues_created},
    [API_clCreateCommandQueueWithPropertiesKHR] = {queues_before_create, queues_created},
    [API_clSetCommandQueueProperty] = {NULL, queues_property_set},
    [API_clGetCommandQueueInfo] = {queues_before_query, queues_queried},
    [API_clCreateProgramWithSource] = {NULL, programs_source_created},
    [API_clCreateProgramWithBinary] = {programs_before_binary, programs_binary_created},
    [API_clCreateProgramWithIL] = {NULL, programs_il_created},
    [API_clCreateProgramWithILKHR] = {NULL, programs_il_created},
    [API_clGetProgramInfo] = {NULL, programs_queried},
    [API_clGetProgramBuildInfo] = {builds_before_query, NULL},
    [API_clGetKernelArgInfo] = {builds_before_argument_query, NULL},
    [API_clCreateKernel] = {NULL, kernels_created},
    [API_clCreateKernelsInProgram] = {NULL, kernels_created},
    [API_clCloneKernel] = {NULL, kernels_created},
    [API_clSetKernelExecInfo] = {NULL, kernels_exec_info_set},
    [API_clCreateUserEvent] = {NULL, events_user_created},
    [API_clSetUserEventStatus] = {events_before_set, events_set},
    [API_clGetEventInfo] = {events_before_query, events_queried},
    [API_clGetEventProfilingInfo] = {events_before_profiling, events_profiled},
};

static const struct hooks BY_OPERATION[OP_COUNT] = {
    [OP_CREATE] = {NULL, memories_created},
    [OP_RETAIN] = {count_reference, NULL},
    [OP_RELEASE] = {count_reference, NULL}, /* before: the driver may reuse the handle at once */
    [OP_BUILD] = {builds_before, builds_after},
    [OP_SET_ARGUMENT] = {NULL, kernels_argument_set},
    [OP_ALLOCATE] = {NULL, memories_created},
    [OP_FREE] = {memories_before_free, NULL},
    [OP_COPY] = {transfers_before, transfers_after},
    [OP_FILL] = {transfers_before, transfers_after},
    [OP_MAP] = {transfers_before, transfers_after},
    [OP_UNMAP] = {transfers_before_unmap, transfers_unmapped},
    [OP_LAUNCH] = {kernels_before_launch, kernels_launched},
};

void *invocation_alloc(struct invocation *invocation, size_t size) {
    size_t words = size / 8 + 1;
    if (words <= COUNT_OF(invocation->small) - invocation->used)
        return &invocation->small[(invocation->used += words) - words];
    void **block = malloc((words + 1) * 8);
    if (!block)
        return NULL;
    *block = invocation->large;
    invocation->large = block;
    return block + 1;
}

void invocation_answer(struct invocation *invocation, cl_int status) {
    cl_int *errcode = invocation_pointer(invocation, ROLE_ERRCODE);
    if (errcode)
        *errcode = status;
    invocation->answered = true;
    invocation->call.status = status;
    invocation->result = invocation->call.function->returns == RETURNS_STATUS ? (uint64_t)(int64_t)status : 0;
}

void invocation_answer_info(struct invocation *invocation, const void *value, size_t size) {
    void *to = invocation_pointer(invocation, ROLE_VALUE);
    size_t *size_out = invocation_pointer(invocation, ROLE_RETURNED);
    bool fits = !to || invocation->words[api_position(invocation->call.function, ROLE_VALUE) - 1] >= size;
    if (fits && to && size)
        memcpy(to, value, size);
    if (fits && size_out)
        *size_out = size;
    invocation_answer(invocation, fits ? CL_SUCCESS : CL_INVALID_VALUE);
}

static void prepare(struct invocation *invocation, const struct api_function *function) {
    if (!thread.record.data)
        layer_adopt_thread();
    invocation->call.function = function;
    invocation->call.returned = false;
    invocation->call.status = CL_SUCCESS;
    memset(invocation->call.outputs, 0, sizeof invocation->call.outputs);
    /* Field by field: compilers make a slow `rep stos` of one memset. */
    invocation->result = invocation->stores = invocation->used = 0;
    invocation->answered = invocation->unknown = invocation->needs_event = false;
    invocation->words = invocation->target = invocation->state = NULL;
    invocation->queue = NULL;
    invocation->event = NULL;
    invocation->ahead = (struct buffer){0};
    invocation->large = NULL;
}

static void send_entry(struct invocation *invocation, uint64_t site) {
    struct call *call = &invocation->call;
    struct record_entry entry = {.function = call->function->id, .thread = thread.number, .site = site};
    entry.start = call->start = clock_now();
    call->id = channel_send_entry(&entry, call->inputs, call->function->count);
}

static void send_exit(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    struct record_exit record = {call->id, call->end, call->status};
    size_t count = OUTPUT_COUNT;
    while (count && call->outputs[count - 1].tag == VALUE_NULL)
        count--;
    channel_send_exit(&record, call->outputs, count);
    for (void **block = invocation->large, **next; block; block = next) {
        next = *block;
        free(block);
    }
}

/* A failed link has a program for its log. PoCL gives a dummy context where it has no device of the type. */
static bool fails_with_handle(const struct api_function *function) {
    return function->id == API_clLinkProgram || function->id == API_clCreateContextFromType;
}

static void forward(struct invocation *invocation) {
    struct call *call = &invocation->call;
    const struct api_function *function = call->function;
    int at = api_position(function, ROLE_ERRCODE);
    cl_int status = CL_SUCCESS;
    if (at >= 0 && !invocation->words[at])
        invocation->words[at] = (uintptr_t)&status;
    thread.forwarding = true;
    invocation->result = function->invoke(invocation->target, invocation->words);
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

static uint64_t record(const struct api_function *function, void *target, uint64_t *words, void *site,
                       int *error) {
    struct invocation invocation;
    struct call *call = &invocation.call;
    const struct hooks *hooks = &BY_FUNCTION[function->id];
    if (!hooks->before && !hooks->after)
        hooks = &BY_OPERATION[function->operation];
    bool command = function->flags & API_COMMAND;
    prepare(&invocation, function);
    invocation.words = words;
    invocation.target = target;
    capture_inputs(&invocation);
    send_entry(&invocation, command || function->result == OBJECT_MEMORY ? sites_note(site) : 0);

    bool syncs = (function->flags & API_SYNC) || invocation_word(&invocation, ROLE_BLOCKING);
    if (syncs && (function->operation == OP_RELEASE || function->operation == OP_QUERY))
        commands_collect(); /* held events would keep objects alive, and show in their counts */
    else if (syncs)
        commands_collect_old(call->start); /* this call may never return */
    if (hooks->before)
        hooks->before(&invocation);
    if (invocation_word(&invocation, ROLE_CALLBACK))
        callbacks_wrap(&invocation);
    if (command)
        commands_before(&invocation);
    errno = *error;
    if (!invocation.answered)
        forward(&invocation);
    if (thread.trial && additions_withdraw(&invocation))
        forward(&invocation);
    *error = errno;
    call->end = clock_now();
    call->returned = true;

    if (command)
        commands_enqueued(&invocation);
    if (function->returns >= RETURNS_HANDLE && function->operation != OP_BUILD)
        capture_result(&invocation);
    if (syncs)
        pending_settle();
    if (hooks->after)
        hooks->after(&invocation);
    if (command)
        commands_after(&invocation);
    if (syncs && function->operation != OP_RELEASE && function->operation != OP_QUERY)
        commands_collect();
    if (function->operation == OP_QUERY || function->positions[ROLE_RETURNED])
        capture_answers(&invocation);
    if (thread.in_early_callback && call_shows_ended(call))
        pending_take_implied(handles_find((void *)words[0], OBJECT_EVENT), true);
    if (invocation.unknown || (function->flags & (API_INTEROP | API_NATIVE)))
        note_gaps(&invocation);
    send_exit(&invocation);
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
        return function->invoke(target, words);
    int error = errno;
    thread.inside = true;
    uint64_t result = record(function, target, words, site, &error);
    thread.inside = false;
    errno = error;
    return result;
}

bool intercept_begin_pseudo(struct invocation *invocation, enum api_id id, struct value first,
                            struct value second) {
    if (layer.phase != PHASE_RECORDING)
        return false;
    prepare(invocation, &api_functions[id]);
    invocation->call.inputs[0] = first;
    invocation->call.inputs[1] = second;
    send_entry(invocation, 0);
    return true;
}

void intercept_end_pseudo(struct invocation *invocation) {
    invocation->call.end = clock_now();
    if (invocation->call.function->flags & API_SYNC) {
        bool was_inside = thread.inside;
        thread.inside = true;
        pending_settle();
        thread.inside = was_inside;
    }
    send_exit(invocation);
}

LAYER_EXPORT void cltape_mark(const char *name) {
    struct invocation invocation;
    int saved = errno;
    if (name && recording() &&
        intercept_begin_pseudo(&invocation, API_cltape_mark, value_text(name), VALUE_OF_NULL))
        intercept_end_pseudo(&invocation);
    errno = saved;
}

void intercept_collect_last(void) {
    if (thread.inside || layer.phase != PHASE_RECORDING)
        return;
    thread.inside = true;
    commands_collect();
    thread.inside = false;
}

void intercept_forget(void) {
    handles_forget();
    allocations_forget();
    mappings_forget();
    commands_forget();
    pending_forget();
    shared_forget();
    payloads_forget();
    programs_forget();
    builds_forget();
    devices_forget();
    extensions_forget();
    host_copies_forget();
    sites_forget();
    live_forget();
}
