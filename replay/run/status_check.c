#include "replay/run/status_check.h"

#include "core/api/print.h"

#include <inttypes.h>

/* Errors that say that the device cannot do what the recording's could, with the way out. */
static const char *missing_feature(const struct driver_call *current) {
    bool creates = current->call.function->operation == OP_CREATE;
    switch (current->status) {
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
        return !creates                                         ? NULL
               : current->call.function->positions[ROLE_FORMAT] ? "this image format"
                                                                : "this kind of object";
    default:
        return NULL;
    }
}

static void refuse(struct player *player, const struct driver_call *current, const char *status,
                   const char *feature) {
    struct buffer recorded = {0};
    print_call(&recorded, &current->call);
    player_refuse(player,
                  "cannot replay call %" PRIu64 ": %s does not support %s.\n        It gives %s for %s",
                  current->call.id, player->report->device, feature, status, buffer_text(&recorded));
    buffer_free(&recorded);
}

static bool is_dependency_failure(cl_int status) {
    return status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

bool status_check(struct player *player, const struct driver_call *current) {
    const struct call *call = &current->call;
    cl_int recorded = call->returned ? call->status : CL_SUCCESS;
    if (current->status == recorded || player->stopped)
        return current->status == CL_SUCCESS && !player->stopped;
    /* Whether a command learns of a failed dependency at once or later is a matter of timing. */
    if (!call->returned ||
        (is_dependency_failure(recorded) && current->status == CL_SUCCESS && plan_overlaps(&player->plan)))
        return false;
    struct buffer here = {0}, there = {0};
    const char *feature = recorded == CL_SUCCESS ? missing_feature(current) : NULL;
    bool waited = call_number(call, ROLE_BLOCKING) || (call->function->flags & API_SYNC);
    bool device_lost = current->status == CL_OUT_OF_RESOURCES ||
                       current->status == CL_INVALID_COMMAND_QUEUE || !api_constant_name(current->status);
    bool is_probe =
        recorded != CL_SUCCESS && (current->status != CL_SUCCESS || !(call->function->flags & API_COMMAND));
    print_constant(&here, current->status);
    print_constant(&there, recorded);
    if (feature)
        refuse(player, current, here.data, feature);
    else if (recorded == CL_SUCCESS && device_lost && player->report->suspects &&
             (waited || player->report->launch != call->id))
        player_check_wait(player, current->status);
    else
        player_failed(player, is_probe ? CAUSE_PROBE : CAUSE_STATUS, call->id, current->status,
                      "%s returned %s, and %s in the recording", call->function->name, here.data, there.data);
    /* Later calls would lack its object or its event. */
    if (recorded == CL_SUCCESS && (call->function->returns >= RETURNS_HANDLE || call_has(call, ROLE_EVENT)))
        player_stop(player, call->id - 1);
    buffer_free(&here);
    buffer_free(&there);
    return false;
}
