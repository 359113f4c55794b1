#include "replay/issue.h"

#include "core/print.h"
#include "replay/arguments.h"
#include "replay/detached.h"
#include "replay/flights.h"
#include "replay/waits.h"

#include <inttypes.h>
#include <stdlib.h>

static void regular(struct player *player, struct issue *issue) {
    issue_invoke(player, issue);
    issue_check(player, issue);
}

static void left_out(struct player *player, struct issue *issue) {
    (void)player, (void)issue;
}

static void count_reference(struct player *player, struct issue *issue) {
    enum api_object type = issue->function->parameters[0].object;
    uint64_t id = value_as_number(&issue->call->inputs[0]);
    struct live *live = player_find(player, type, id);
    if (type == OBJECT_DEVICE && live) /* several may stand on one device here, so all are kept */
        return;
    regular(player, issue);
    if (!live || issue->status != CL_SUCCESS)
        return;
    live->references += issue->function->operation == OP_RETAIN ? 1 : -1;
    if (!live->references && (type == OBJECT_EVENT || type == OBJECT_KERNEL))
        free(table_remove(&player->live[type], id));
}

static void release_queue(struct player *player, struct issue *issue) {
    targets_release_queue(player, issue);
    count_reference(player, issue);
}

/* For calls that succeeded or never returned. By function, where one has a handler, and otherwise by
 * operation. */
static handler *const BY_FUNCTION[API_COUNT] = {
    [API_clCreateSubDevices] = targets_partition,
    [API_clCreateSubDevicesEXT] = targets_partition,
    [API_clCreateContext] = targets_create_context,
    [API_clCreateContextFromType] = targets_create_context,
    [API_clCreateCommandQueue] = targets_create_queue,
    [API_clCreateCommandQueueWithProperties] = targets_create_queue,
    [API_clCreateCommandQueueWithPropertiesKHR] = targets_create_queue,
    [API_clReleaseCommandQueue] = release_queue,
    [API_clCreateSamplerWithProperties] = substitutes_sampler,
    [API_clCreateProgramWithSource] = programs_from_source,
    [API_clCreateProgramWithBinary] = programs_from_binary,
    [API_clCreateProgramWithIL] = programs_from_il,
    [API_clCreateProgramWithILKHR] = programs_from_il,
    [API_clCloneKernel] = launches_clone,
    [API_clFinish] = waits_finish,
    [API_clWaitForEvents] = waits_for_events,
    [API_clCreateUserEvent] = waits_user_event,
    [API_clSetUserEventStatus] = waits_user_event,
    [API_clSetEventCallback] = waits_callback,
    [API_clEnqueueMarker] = substitutes_ordering,
    [API_clEnqueueBarrier] = substitutes_ordering,
    [API_clEnqueueWaitForEvents] = substitutes_ordering,
    [API_clEnqueueMigrateMemObjects] = substitutes_optional,
    [API_clEnqueueSVMMigrateMem] = substitutes_optional,
    [API_clEnqueueMigrateMemObjectEXT] = substitutes_optional,
    [API_clEnqueueMigrateMemINTEL] = substitutes_optional,
    [API_clEnqueueMemAdviseINTEL] = substitutes_optional,
    [API_clSetCommandQueueProperty] = substitutes_optional,
    [API_clSetContextDestructorCallback] = substitutes_optional,
    [API_clSetProgramReleaseCallback] = substitutes_optional,
    [API_clUnloadCompiler] = substitutes_optional,
    [API_clUnloadPlatformCompiler] = substitutes_optional,
    [API_callback] = waits_told,
    [API_completed] = waits_told,
    [API_cltape_mark] = left_out,
    [API_unknown_extension] = left_out,
};

static handler *const BY_OPERATION[OP_COUNT] = {
    [OP_OTHER] = regular,
    [OP_CREATE] = regular,
    [OP_RETAIN] = count_reference,
    [OP_RELEASE] = count_reference,
    [OP_BUILD] = programs_build,
    [OP_SET_ARGUMENT] = launches_set_argument,
    [OP_ALLOCATE] = memories_allocate,
    [OP_FREE] = memories_free,
    [OP_COPY] = transfers_copy,
    [OP_FILL] = regular,
    [OP_MAP] = transfers_map,
    [OP_UNMAP] = transfers_unmap,
    [OP_LAUNCH] = launches_launch,
};

void *issue_alloc(struct player *player, struct issue *issue, size_t size) {
    size_t words = size / 8 + 1;
    if (words <= COUNT_OF(player->scratch) - issue->scratch_used)
        return memset(&player->scratch[(issue->scratch_used += words) - words], 0, words * 8);
    void *memory = player_alloc(player, size);
    buffer_append(&issue->allocations, &memory, sizeof memory);
    return memory;
}

bool issue_is_available(const struct player *player, const struct api_function *function) {
    /* The dispatch table is in the order of versions. */
    static const struct {
        enum api_id first;
        int version;
    } SINCE[] = {{API_clCreateBufferWithProperties, 300},
                 {API_clSetProgramReleaseCallback, 220},
                 {API_clCloneKernel, 210},
                 {API_clCreateCommandQueueWithProperties, 200}};
    for (size_t i = 0; i < COUNT_OF(SINCE); i++)
        if (function->slot >= api_functions[SINCE[i].first].slot)
            return player->version >= SINCE[i].version && ((void *const *)player->cl)[function->slot];
    return true;
}

void issue_become(const struct player *player, struct issue *issue, enum api_id id) {
    issue->function = &api_functions[id];
    issue->target = ((void *const *)player->cl)[issue->function->slot];
}

static struct live *context_of(const struct player *player, const struct call *call) {
    static const struct {
        enum api_role role;
        enum api_object type;
    } OWNERS[] = {{ROLE_QUEUE, OBJECT_QUEUE},
                  {ROLE_KERNEL, OBJECT_KERNEL},
                  {ROLE_PROGRAM, OBJECT_PROGRAM},
                  {ROLE_PARENT, OBJECT_MEMORY}};
    for (size_t i = 0; i < COUNT_OF(OWNERS); i++) {
        const struct live *owner = player_find(player, OWNERS[i].type, call_number(call, OWNERS[i].role));
        if (owner)
            return owner->context;
    }
    return player_find(player, OBJECT_CONTEXT, call_number(call, ROLE_CONTEXT));
}

static void *target_of(const struct player *player, const struct call *call) {
    const struct api_function *function = call->function;
    if (!(function->flags & API_EXTENSION))
        return function->slot >= 0 && issue_is_available(player, function)
                   ? ((void *const *)player->cl)[function->slot]
                   : NULL;
    const struct live *context = context_of(player, call);
    return context ? clGetExtensionFunctionAddressForPlatform(context->device->as_device.root->platform,
                                                              function->name)
                   : NULL;
}

static void adopt(struct player *player, const struct issue *issue) {
    const struct call *call = issue->call;
    const struct value *created = &call->outputs[OUTPUT_CREATED];
    enum api_object type = call->function->operation == OP_ALLOCATE ? OBJECT_MEMORY : call->function->result;
    if (type && issue->result && call_result(call))
        player_add(player, type, call_result(call), (void *)issue->result)->context =
            context_of(player, call);
    if (call->function->id != API_clCreateKernelsInProgram || issue->status != CL_SUCCESS ||
        !call_has(call, ROLE_CREATED))
        return;
    /* The order of the kernels is the driver's, so each is made again by its name. */
    for (size_t i = 0; i < value_items(created); i++) {
        const struct kernel *kernel = objects_kernel(&player->walk.objects, created->list[i]);
        cl_kernel handle = kernel ? clCreateKernel((cl_program)issue->words[0], kernel->name, NULL) : NULL;
        if (handle)
            player_add(player, OBJECT_KERNEL, kernel->id, handle)->context = context_of(player, call);
    }
    for (cl_kernel *made = (cl_kernel *)issue->words[2]; *made; made++)
        clReleaseKernel(*made);
}

static void invoke(struct player *player, struct issue *issue) {
    const struct api_function *function = issue->function;
    issue->status = CL_SUCCESS;
    if (function->positions[ROLE_ERRCODE])
        *issue_word(issue, ROLE_ERRCODE) = (uintptr_t)&issue->status;
    if (!issue->target) {
        player_refuse(player, "call %" PRIu64 " needs %s, which %s lacks", issue->call->id, function->name,
                      player->report->device);
        issue->status = CL_INVALID_OPERATION;
        return;
    }
    player->invoked = player->settings->timings ? timing_now() : 0;
    issue->result = function->invoke(issue->target, issue->words);
    player->returned = player->settings->timings ? timing_now() : 0;
    if (function->returns == RETURNS_STATUS)
        issue->status = (cl_int)issue->result;
}

static void invoke_command(struct player *player, struct issue *issue) {
    const struct call *call = issue->call;
    const struct api_function *function = issue->function;
    bool deferred = call_number(call, ROLE_BLOCKING) && waits_are_deferred(player);
    bool watched = player->settings->timings || player->fine_grained;
    struct detour detour = {0};
    if (deferred)
        *issue_word(issue, ROLE_BLOCKING) = CL_FALSE;
    else if (call_number(call, ROLE_BLOCKING) && !waits_can_end(player))
        return;
    detached_before(player, issue, &detour);
    if (function->positions[ROLE_EVENT] &&
        (call_has(call, ROLE_EVENT) || ((issue->needs_event || deferred || watched || detour.count) &&
                                        function->id != API_clEnqueueMarker)))
        *issue_word(issue, ROLE_EVENT) = (uintptr_t)&issue->event;
    struct timed_command timed = {.call = call->id, .entered = watched ? timing_now() : 0};
    invoke(player, issue);
    if (issue->status != CL_SUCCESS)
        issue->event = NULL;
    if (issue->event && watched) {
        timed.event = issue->event;
        timed.returned = timing_now();
        flights_add(player,
                    &(struct flight){.command = timed,
                                     .timed = player->settings->timings ? issue->queue->device : NULL});
    }
    detached_after(player, issue, &detour);
    if (issue->event && deferred) {
        clFlush(issue->queue->handle);
        waits_defer(player, issue->event);
    }
    issue->queue->as_queue.gated |= player->unset_user_events && call_has(call, ROLE_WAIT_LIST);
}

void issue_invoke(struct player *player, struct issue *issue) {
    if (issue->queue && (issue->function->flags & API_COMMAND))
        invoke_command(player, issue);
    else
        invoke(player, issue);
    adopt(player, issue);
}

/* Errors that say that the device cannot do what the recording's could, with the way out. */
static const char *missing_feature(const struct issue *issue) {
    bool creates = issue->function->operation == OP_CREATE;
    switch (issue->status) {
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return "this work-group size, on which the kernel may depend (--local-size KERNEL=auto overrules it)";
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
        return "this image format";
    case CL_INVALID_IMAGE_SIZE:
    case CL_INVALID_IMAGE_DESCRIPTOR:
        return "an image of this type and size";
    case CL_INVALID_BUFFER_SIZE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "so much memory";
    case CL_INVALID_OPERATION:
    case CL_INVALID_PROPERTY:
    case CL_INVALID_QUEUE_PROPERTIES:
    case CL_DEVICE_NOT_AVAILABLE:
        return !creates                                  ? NULL
               : issue->function->positions[ROLE_FORMAT] ? "this image format"
                                                         : "this kind of object";
    default:
        return NULL;
    }
}

static void refuse(struct player *player, const struct issue *issue, const char *status,
                   const char *feature) {
    struct buffer recorded = {0};
    print_call(&recorded, issue->call);
    player_refuse(player,
                  "cannot replay call %" PRIu64 ": %s does not support %s.\n        It gives %s for %s",
                  issue->call->id, player->report->device, feature, status, buffer_text(&recorded));
    buffer_free(&recorded);
}

static bool is_dependency_failure(cl_int status) {
    return status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

bool issue_check(struct player *player, const struct issue *issue) {
    const struct call *call = issue->call;
    cl_int recorded = call->returned ? call->status : CL_SUCCESS;
    if (issue->status == recorded || player->stopped)
        return issue->status == CL_SUCCESS && !player->stopped;
    /* Whether a command learns of a failed dependency at once or later is a matter of timing. */
    if (!call->returned ||
        (is_dependency_failure(recorded) && issue->status == CL_SUCCESS && waits_are_deferred(player)))
        return false;
    struct buffer here = {0}, there = {0};
    const char *feature = recorded == CL_SUCCESS ? missing_feature(issue) : NULL;
    bool waited = call_number(call, ROLE_BLOCKING) || (call->function->flags & API_SYNC);
    bool device_lost = issue->status == CL_OUT_OF_RESOURCES || issue->status == CL_INVALID_COMMAND_QUEUE ||
                       !api_constant_name(issue->status);
    bool is_probe =
        recorded != CL_SUCCESS && (issue->status != CL_SUCCESS || !(call->function->flags & API_COMMAND));
    print_constant(&here, issue->status);
    print_constant(&there, recorded);
    if (feature)
        refuse(player, issue, here.data, feature);
    else if (recorded == CL_SUCCESS && device_lost && player->report->suspects &&
             (waited || player->report->launch != call->id))
        player_check_wait(player, issue->status);
    else
        player_failed(player, is_probe ? CAUSE_PROBE : CAUSE_STATUS, call->id, issue->status,
                      "%s returned %s, and %s in the recording", call->function->name, here.data, there.data);
    /* Later calls would lack its object or its event. */
    if (recorded == CL_SUCCESS && (call->function->returns >= RETURNS_HANDLE || call_has(call, ROLE_EVENT)))
        player_stop(player, call->id - 1);
    buffer_free(&here);
    buffer_free(&there);
    return false;
}

/* A callback may count an event after its release, and PoCL gives a dummy context where it finds no device.
 */
static bool may_be_lacking(const struct api_function *function) {
    return (function->operation == OP_RETAIN || function->operation == OP_RELEASE) &&
           (function->parameters[0].object == OBJECT_EVENT ||
            function->parameters[0].object == OBJECT_CONTEXT);
}

/* Whether a build's options would make the compiler look at this machine's files. Folders alone can be left
 * out of a build that ran. */
static bool names_files(const struct call *call, bool ran) {
    struct build_option option = {0};
    char *options = value_strdup(call_input(call, ROLE_OPTIONS));
    bool found = false;
    for (const char *rest = options; build_options_next(&rest, &option);)
        found |= !build_option_is_portable(&option) && !(ran && option.kind == BUILD_OPTION_FOLDER);
    build_option_free(&option);
    free(options);
    return found;
}

/* A call that failed is made again as it was, if it can be. Sources and host bytes are stored only on
 * success. */
static handler *handler_for(const struct player *player, const struct issue *issue, bool rebuilt) {
    const struct call *call = issue->call;
    const struct api_function *function = call->function;
    handler *special = BY_FUNCTION[function->id];
    if (function->result == OBJECT_MEMORY && !(function->flags & API_INTEROP))
        special = memories_create;
    bool ran = call->status == CL_BUILD_PROGRAM_FAILURE || call->status == CL_COMPILE_PROGRAM_FAILURE ||
               call->status == CL_LINK_PROGRAM_FAILURE || is_dependency_failure(call->status);
    if (!call->returned &&
        (!rebuilt || function->operation == OP_CREATE || function->operation == OP_ALLOCATE))
        return left_out;
    if (call->status != CL_SUCCESS && function->operation == OP_BUILD && names_files(call, ran))
        return NULL;
    if (!call->returned || call->status == CL_SUCCESS || (ran && rebuilt))
        /* A context's properties may be a graphics API's. */
        return rebuilt || function->result == OBJECT_CONTEXT || function->id == API_clUnloadPlatformCompiler
                   ? (special ? special : BY_OPERATION[function->operation])
               : may_be_lacking(function) ? left_out
                                          : NULL;
    if (special == targets_partition || function->id == API_clCreateContextFromType) /* device discovery */
        return left_out;
    bool portable =
        player->report->same_device || (special != substitutes_optional && special != substitutes_ordering);
    return rebuilt && portable && issue->target && !call_has(call, ROLE_SOURCES) &&
                   !(function->flags & (API_INTEROP | API_NATIVE)) && function->operation != OP_UNMAP
               ? regular
               : NULL;
}

void issue_call(struct player *player, const struct call *call) {
    struct issue issue = {.call = call, .function = call->function};
    if (call->function->operation == OP_QUERY) {
        waits_query(player, &issue);
        return;
    }
    issue.target = target_of(player, call);
    issue.queue = player_find(player, OBJECT_QUEUE, call_number(call, ROLE_QUEUE));
    handler *handle = handler_for(player, &issue, arguments_rebuild(player, &issue));
    if (handle) {
        handle(player, &issue);
    } else if (call->status != CL_SUCCESS) {
        player_adapted(
            player,
            "calls of %s that failed in the recording are left out: their arguments cannot be made again",
            call->function->name);
    } else {
        player_incomplete(player,
                          "call %" PRIu64 " (%s) uses an object or memory that the replay does not have",
                          call->id, call->function->name);
        player_stop(player, call->id - 1);
    }
    if (issue.event && call_has(call, ROLE_EVENT) && call_succeeded(call))
        player_add(player, OBJECT_EVENT, call->id, issue.event);
    else if (issue.event)
        clReleaseEvent(issue.event);
    for (size_t i = 0; i < BUFFER_COUNT(&issue.allocations, void *); i++)
        free(BUFFER_ITEMS(&issue.allocations, void *)[i]);
    buffer_free(&issue.allocations);
}
