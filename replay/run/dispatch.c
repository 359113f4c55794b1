#include "replay/run/dispatch.h"

#include "replay/run/command_buffers.h"
#include "replay/run/followed_bytes.h"
#include "replay/run/invoke.h"
#include "replay/run/launch_checks.h"
#include "replay/run/launches.h"
#include "replay/run/memories.h"
#include "replay/run/pending_commands.h"
#include "replay/run/programs.h"
#include "replay/run/substitutes.h"
#include "replay/run/targets.h"
#include "replay/run/transfers.h"

#include <inttypes.h>
#include <stdlib.h>

static void regular(struct player *player, struct driver_call *current) {
    invoke_checked(player, current);
}

static void left_out(struct player *player, struct driver_call *current) {
    (void)player, (void)current;
}

static void wait_in_place(struct player *player, struct driver_call *current) {
    if (!player_may_wait(player))
        return;
    invoke_checked(player, current);
    pending_commands_poll(player);
    if (current->queue && player->live[OBJECT_QUEUE].count == 1 && !player->stopped)
        player->report->suspects = 0;
}

static void set_user_event(struct player *player, struct driver_call *current) {
    struct live *queue;
    player->failed_user_event |= invoke_checked(player, current) && call_number(&current->call, ROLE_VALUE);
    for (size_t cursor = 0; !plan_may_hold_commands(&player->plan) &&
                            (queue = table_next(&player->live[OBJECT_QUEUE], &cursor));)
        queue->as_queue.may_be_held = false;
}

static void count_reference(struct player *player, struct driver_call *current) {
    enum api_object type = api_subject(current->call.function);
    uint64_t id = call_number(&current->call, ROLE_SUBJECT);
    struct live *live = player_find(player, type, id);
    if (type == OBJECT_DEVICE && live) /* several may stand on one device here, so all are kept */
        return;
    regular(player, current);
    if (!live || current->status != CL_SUCCESS)
        return;
    live->references += current->call.function->operation == OP_RETAIN ? 1 : -1;
    if (!live->references && (type == OBJECT_EVENT || type == OBJECT_KERNEL))
        free(table_remove(&player->live[type], id));
}

/* A callback may count an event after its release, and PoCL gives a dummy context where it finds no device.
 */
static bool may_be_lacking(const struct api_function *function) {
    return (function->operation == OP_RETAIN || function->operation == OP_RELEASE) &&
           (api_subject(function) == OBJECT_EVENT || api_subject(function) == OBJECT_CONTEXT);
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

static handler *handler_of(const struct api_function *function) {
    static handler *const BY_FUNCTION[API_COUNT] = {
        [API_clCreateSubDevices] = targets_partition,
        [API_clCreateSubDevicesEXT] = targets_partition,
        [API_clCreateContext] = targets_create_context,
        [API_clCreateContextFromType] = targets_create_context,
        [API_clCreateCommandQueue] = targets_create_queue,
        [API_clCreateCommandQueueWithProperties] = targets_create_queue,
        [API_clCreateCommandQueueWithPropertiesKHR] = targets_create_queue,
        [API_clCreateSamplerWithProperties] = substitutes_portable,
        [API_clCreateProgramWithSource] = programs_from_source,
        [API_clCreateProgramWithBinary] = programs_from_binary,
        [API_clCreateProgramWithIL] = programs_from_il,
        [API_clCreateProgramWithILKHR] = programs_from_il,
        [API_clCloneKernel] = launches_clone,
        [API_clFinish] = wait_in_place,
        [API_clWaitForEvents] = wait_in_place,
        [API_clSetUserEventStatus] = set_user_event,
        [API_clEnqueueMarker] = substitutes_portable,
        [API_clEnqueueBarrier] = substitutes_portable,
        [API_clEnqueueWaitForEvents] = substitutes_portable,
        [API_clSetMemObjectDestructorCallback] = regular,
        [API_cltape_mark] = left_out,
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
    if (function->flags & API_BUFFERED)
        return command_buffers_call;
    if (BY_FUNCTION[function->id])
        return BY_FUNCTION[function->id];
    if (function->result == OBJECT_MEMORY && !(function->flags & API_INTEROP))
        return memories_create;
    return function->flags & API_HINT ? substitutes_hint : BY_OPERATION[function->operation];
}

/* A call that failed is made again as it was, if it can be. Sources and host bytes are stored only on
 * success. */
static handler *handler_of_failed(const struct player *player, const struct driver_call *current,
                                  bool prepared) {
    const struct api_function *function = current->call.function;
    handler *usual = handler_of(function);
    if (usual == targets_partition || function->id == API_clCreateContextFromType) /* device discovery */
        return left_out;
    bool is_everywhere =
        usual != substitutes_hint && (usual != substitutes_portable || function->operation == OP_CREATE);
    return prepared && (is_everywhere || player->report->same_device) && current->target &&
                   !call_has(&current->call, ROLE_SOURCES) &&
                   !(function->flags & (API_INTEROP | API_NATIVE | API_BUFFERED)) &&
                   function->operation != OP_UNMAP
               ? regular
               : NULL;
}

/* NULL if the call cannot be made. */
static handler *choose(const struct player *player, const struct driver_call *current, bool prepared) {
    const struct call *call = &current->call;
    const struct api_function *function = call->function;
    bool ran = current->step->kind == STEP_CALL;
    if (!call->returned && !(prepared && ran))
        return left_out;
    if (call->status != CL_SUCCESS && function->operation == OP_BUILD && names_files(call, ran))
        return NULL;
    if (call->status != CL_SUCCESS && !(prepared && ran))
        return handler_of_failed(player, current, prepared);
    /* A context's properties may be a graphics API's. */
    if (prepared || function->result == OBJECT_CONTEXT || function->id == API_clUnloadPlatformCompiler)
        return handler_of(function);
    return may_be_lacking(function) ? left_out : NULL;
}

void dispatch_call(struct player *player, const struct step *step) {
    struct driver_call current;
    const struct call *call = &step->call;
    driver_call_start(&current, step);
    handler *handle = choose(player, &current, driver_call_prepare(player, &current));
    if (handle) {
        bool is_followed = followed_bytes_are_written(player, &current);
        if (player->settings->checks.launches)
            launch_checks_run(player, &current, handle);
        else
            handle(player, &current);
        if (is_followed)
            followed_bytes_look(player, &current);
    } else if (call->status != CL_SUCCESS) {
        player_adapted(
            player,
            "calls of %s that failed in the recording are left out: their arguments cannot be made again",
            call->function->name);
    } else {
        player_give_up(player, "uses an object or memory that the replay does not have");
    }
    if (current.event && call_has(call, ROLE_EVENT) && call_succeeded(call))
        player_add(player, OBJECT_EVENT, call->id, current.event);
    else if (current.event)
        clReleaseEvent(current.event);
    driver_call_free(&current);
}
