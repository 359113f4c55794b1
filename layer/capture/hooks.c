#include "layer/capture/hooks.h"

#include "layer/capture/allocations.h"
#include "layer/capture/builds.h"
#include "layer/capture/call_sites.h"
#include "layer/capture/checkpoints.h"
#include "layer/capture/command_buffer_runs.h"
#include "layer/capture/command_buffers.h"
#include "layer/capture/command_events.h"
#include "layer/capture/device_addresses.h"
#include "layer/capture/devices.h"
#include "layer/capture/edited_sources.h"
#include "layer/capture/events.h"
#include "layer/capture/fine_grained.h"
#include "layer/capture/frames.h"
#include "layer/capture/host_copies.h"
#include "layer/capture/host_mirrors.h"
#include "layer/capture/host_pointers.h"
#include "layer/capture/kernels.h"
#include "layer/capture/mappings.h"
#include "layer/capture/memories.h"
#include "layer/capture/mutable_dispatch.h"
#include "layer/capture/own_callbacks.h"
#include "layer/capture/payloads.h"
#include "layer/capture/pending_reads.h"
#include "layer/capture/programs.h"
#include "layer/capture/queues.h"
#include "layer/capture/references.h"
#include "layer/capture/transfers.h"
#include "layer/capture/upload_sources.h"
#include "layer/transport/live_model.h"

/* By function, where one has hooks of its own, and otherwise by operation. */
static const struct hooks BY_FUNCTION[API_COUNT] = {
    [API_clGetPlatformIDs] = {.after = devices_platforms_found},
    [API_clGetDeviceIDs] = {.after = devices_found},
    [API_clCreateSubDevices] = {.after = devices_found},
    [API_clCreateSubDevicesEXT] = {.after = devices_found},
    [API_clCreateContext] = {.after = devices_context_created},
    [API_clCreateContextFromType] = {.after = devices_context_created},
    [API_clCreateCommandQueue] = {.before = queues_before_create, .after = queues_created},
    [API_clCreateCommandQueueWithProperties] = {.before = queues_before_create, .after = queues_created},
    [API_clCreateCommandQueueWithPropertiesKHR] = {.before = queues_before_create, .after = queues_created},
    [API_clSetCommandQueueProperty] = {.after = queues_property_set},
    [API_clGetCommandQueueInfo] = {.before = queues_before_query, .after = queues_queried},
    [API_clCreateProgramWithSource] = {.before = programs_before_source, .after = programs_source_created},
    [API_clCreateProgramWithBinary] = {.before = programs_before_binary, .after = programs_binary_created},
    [API_clCreateProgramWithIL] = {.after = programs_il_created},
    [API_clCreateProgramWithILKHR] = {.after = programs_il_created},
    [API_clGetProgramInfo] = {.before = edited_sources_before_query, .after = programs_queried},
    [API_clGetProgramBuildInfo] = {.before = builds_before_query},
    [API_clGetKernelArgInfo] = {.before = builds_before_argument_query},
    [API_clCreateKernel] = {.after = kernels_created},
    [API_clCreateKernelsInProgram] = {.after = kernels_created},
    [API_clCloneKernel] = {.after = kernels_created},
    [API_clSetKernelExecInfo] = {.after = kernels_exec_info_set},
    [API_clCreateCommandBufferKHR] = {.after = command_buffers_created},
    [API_clReleaseCommandBufferKHR] = {.before = command_buffers_before_release},
    [API_clEnqueueCommandBufferKHR] = {.after = command_buffer_runs_after,
                                       .ahead = command_buffer_runs_ahead,
                                       .returned = command_buffer_runs_returned},
    [API_clUpdateMutableCommandsKHR] = {.after = mutable_dispatch_after, .ahead = mutable_dispatch_ahead},
    [API_clGetDeviceGlobalVariablePointerINTEL] = {.returned = memories_variable_found},
    [API_clCreateUserEvent] = {.after = events_user_created},
    [API_clSetUserEventStatus] = {.before = events_before_set, .after = events_set},
    [API_clGetEventInfo] = {.before = events_before_query, .after = events_queried},
    [API_clGetEventProfilingInfo] = {.before = events_before_profiling, .after = events_profiled},
};

static const struct hooks BY_OPERATION[OP_COUNT] = {
    [OP_CREATE] = {.after = memories_created},
    [OP_RETAIN] = {.before = references_count},
    [OP_RELEASE] = {.before = references_count},
    [OP_BUILD] = {.before = builds_before, .after = builds_after},
    [OP_SET_ARGUMENT] = {.after = kernels_argument_set},
    [OP_ALLOCATE] = {.after = memories_created},
    [OP_FREE] = {.before = memories_before_free},
    [OP_COPY] = {.before = transfers_before, .after = transfers_after},
    [OP_FILL] = {.before = transfers_before, .after = transfers_after},
    [OP_MAP] = {.before = transfers_before, .after = transfers_after},
    [OP_UNMAP] = {.before = transfers_before_unmap, .after = transfers_unmapped},
    [OP_LAUNCH] = {.before = kernels_before_launch, .after = kernels_launched},
};

const struct hooks *hooks_of(const struct api_function *function) {
    static const struct hooks OF_RECORDED_COMMAND = {.after = command_buffers_recorded};
    const struct hooks *own = &BY_FUNCTION[function->id];
    if (function->positions[ROLE_SYNC_POINTS])
        return &OF_RECORDED_COMMAND;
    return own->before || own->after || own->returned ? own : &BY_OPERATION[function->operation];
}

void hooks_forget(void) {
    handles_forget();
    allocations_forget();
    device_addresses_forget();
    mappings_forget();
    command_events_forget();
    pending_reads_forget();
    own_callbacks_forget();
    fine_grained_forget();
    payloads_forget();
    programs_forget();
    edited_sources_forget();
    builds_forget();
    devices_forget();
    host_copies_forget();
    host_pointers_forget();
    host_mirrors_forget();
    upload_sources_forget();
    call_sites_forget();
    frames_forget();
    checkpoints_forget();
    live_model_forget();
}
