#include "layer/capture/implied_calls.h"

#include "layer/capture/arguments.h"
#include "layer/capture/kernels.h"
#include "layer/capture/references.h"
#include "layer/state.h"

static void begin(struct invocation *implied, enum api_id id, uint64_t *words, uint64_t site) {
    invocation_start(implied, &api_functions[id]);
    implied->call.is_implied = true;
    implied->words = words;
    arguments_capture(implied);
    invocation_send_entry(implied, site);
}

static void forward(struct invocation *implied) {
    const struct api_function *function = implied->call.function;
    void *target = ((void *const *)layer.cl)[function->slot];
    implied->result = target ? function->invoke(target, implied->words) : 0;
    implied->call.returned = true;
    if (function->returns == RETURNS_STATUS && target)
        implied->call.status = (cl_int)implied->result;
    else if (!implied->result)
        implied->call.status = CL_INVALID_OPERATION;
}

/* The driver is not told, since the command buffer has a reference of its own there. */
static void count(const struct invocation *cause, struct object *object, bool retains) {
    static const enum api_id FUNCTIONS[OBJECT_COUNT][2] = {
        [OBJECT_QUEUE] = {API_clReleaseCommandQueue, API_clRetainCommandQueue},
        [OBJECT_MEMORY] = {API_clReleaseMemObject, API_clRetainMemObject},
        [OBJECT_SAMPLER] = {API_clReleaseSampler, API_clRetainSampler}};
    struct invocation implied;
    if (!object || !FUNCTIONS[object->type][retains] ||
        (object->type == OBJECT_MEMORY && memory_is_allocation(&object->memory.shape)))
        return;
    begin(&implied, FUNCTIONS[object->type][retains], (uint64_t[]){(uintptr_t)object->handle},
          cause->call.site);
    references_count(&implied);
    invocation_end_pseudo(&implied);
}

void implied_calls_retain(const struct invocation *cause, struct object *object) {
    count(cause, object, true);
}

void implied_calls_release(const struct invocation *cause, struct object *object) {
    count(cause, object, false);
}

struct object *implied_calls_clone(const struct invocation *cause, const struct object *kernel) {
    struct invocation implied;
    uint64_t words[] = {(uintptr_t)kernel->handle, 0};
    begin(&implied, API_clCloneKernel, words, cause->call.site);
    forward(&implied);
    arguments_capture_result(&implied);
    kernels_created(&implied);
    invocation_end_pseudo(&implied);
    return handles_find((void *)implied.result, OBJECT_KERNEL);
}

void implied_calls_release_clone(const struct invocation *cause, const struct object *clone) {
    struct invocation implied;
    uint64_t words[] = {(uintptr_t)clone->handle};
    begin(&implied, API_clReleaseKernel, words, cause->call.site);
    references_count(&implied);
    forward(&implied);
    invocation_end_pseudo(&implied);
}

bool implied_calls_set(const struct invocation *cause, enum api_id function, uint64_t *words) {
    struct invocation implied;
    begin(&implied, function, words, cause->call.site);
    forward(&implied);
    (function == API_clSetKernelExecInfo ? kernels_exec_info_set : kernels_argument_set)(&implied);
    invocation_end_pseudo(&implied);
    return implied.call.status == CL_SUCCESS && !implied.unknown;
}

void implied_calls_release_event(uint64_t event) {
    struct invocation implied;
    invocation_start(&implied, &api_functions[API_clReleaseEvent]);
    implied.call.is_implied = true;
    call_set(&implied.call, ROLE_SUBJECT, value_number(event));
    invocation_send_entry(&implied, 0);
    invocation_end_pseudo(&implied);
}
