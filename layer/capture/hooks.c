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
    [API_clGetPlatformIDs] = {NULL, devices_platforms_found},
    [API_clGetDeviceIDs] = {NULL, devices_found},
    [API_clCreateSubDevices] = {NULL, devices_found},
    [API_clCreateSubDevicesEXT] = {NULL, devices_found},
    [API_clCreateContext] = {NULL, devices_context_created},
    [API_clCreateContextFromType] = {NULL, devices_context_created},
    [API_clCreateCommandQueue] = {queues_before_create, queues_created},
    [API_clCreateCommandQueueWithProperties] = {queues_before_create, queues_created},
    [API_clCreateCommandQueueWithPropertiesKHR] = {queues_before_create, queues_created},
    [API_clSetCommandQueueProperty] = {NULL, queues_property_set},
    [API_clGetCommandQueueInfo] = {queues_before_query, queues_queried},
    [API_clCreateProgramWithSource] = {programs_before_source, programs_source_created},
    [API_clCreateProgramWithBinary] = {programs_before_binary, programs_binary_created},
    [API_clCreateProgramWithIL] = {NULL, programs_il_created},
    [API_clCreateProgramWithILKHR] = {NULL, programs_il_created},
    [API_clGetProgramInfo] = {edited_sources_before_query, programs_queried},
    [API_clGetProgramBuildInfo] = {builds_before_query, NULL},
    [API_clGetKernelArgInfo] = {builds_before_argument_query, NULL},
    [API_clCreateKernel] = {NULL, kernels_created},
    [API_clCreateKernelsInProgram] = {NULL, kernels_created},
    [API_clCloneKernel] = {NULL, kernels_created},
    [API_clSetKernelExecInfo] = {NULL, kernels_exec_info_set},
    [API_clCreateCommandBufferKHR] = {NULL, command_buffers_created},
    [API_clReleaseCommandBufferKHR] = {command_buffers_before_release, NULL},
    [API_clEnqueueCommandBufferKHR] = {NULL, command_buffer_runs_after, command_buffer_runs_ahead,
                                       command_buffer_runs_returned},
    [API_clUpdateMutableCommandsKHR] = {NULL, mutable_dispatch_after, .ahead = mutable_dispatch_ahead},
    [API_clGetDeviceGlobalVariablePointerINTEL] = {.returned = memories_variable_found},
    [API_clCreateUserEvent] = {NULL, events_user_created},
    [API_clSetUserEventStatus] = {events_before_set, events_set},
    [API_clGetEventInfo] = {events_before_query, events_queried},
    [API_clGetEventProfilingInfo] = {events_before_profiling, events_profiled},
};

static const struct hooks BY_OPERATION[OP_COUNT] = {
    [OP_CREATE] = {NULL, memories_created},
    [OP_RETAIN] = {references_count, NULL},
    [OP_RELEASE] = {references_count, NULL},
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
