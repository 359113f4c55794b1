#include "analysis/plan/equivalents.h"

static bool make_plain_sampler(struct call *call) {
    static const struct {
        uint64_t key, otherwise;
        enum api_role role;
    } PROPERTIES[] = {{CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, ROLE_NORMALIZED},
                      {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP, ROLE_ADDRESSING},
                      {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST, ROLE_FILTER}};
    const struct value *properties = call_input(call, ROLE_PROPERTIES);
    struct call plain = *call;
    size_t known = 0;
    call_become(&plain, API_clCreateSampler);
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
        uint64_t value = PROPERTIES[i].otherwise;
        known += value_property(properties, PROPERTIES[i].key, &value);
        call_set(&plain, PROPERTIES[i].role, value_number(value));
    }
    if (known != value_items(properties) / 2)
        return false;
    *call = plain;
    return true;
}

bool equivalents_make_portable(struct call *call) {
    const struct api_function *function = call->function;
    if (function->id == API_clCreateSamplerWithProperties)
        return make_plain_sampler(call);
    if (function->result == OBJECT_MEMORY && function->positions[ROLE_PROPERTIES] &&
        !value_items(call_input(call, ROLE_PROPERTIES)))
        call_become(call, function->positions[ROLE_FORMAT] ? API_clCreateImage : API_clCreateBuffer);
    else if (function->id == API_clEnqueueMarker) /* some drivers end the process on these three */
        call_become(call, API_clEnqueueMarkerWithWaitList);
    else if (function->id == API_clEnqueueBarrier || function->id == API_clEnqueueWaitForEvents)
        call_become(call, API_clEnqueueBarrierWithWaitList);
    return call->function != function;
}
