#include "layer/capture/invocation.h"

#include <stdlib.h>

#include "layer/capture/clock.h"
#include "layer/transport/channel.h"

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
    bool fits = !to || *invocation_length(invocation, ROLE_VALUE) >= size;
    if (fits && to && size)
        memcpy(to, value, size);
    if (fits && size_out)
        *size_out = size;
    invocation_answer(invocation, fits ? CL_SUCCESS : CL_INVALID_VALUE);
}

void invocation_start(struct invocation *invocation, const struct api_function *function) {
    if (!thread.record.data)
        layer_adopt_thread();
    invocation->call.function = function;
    invocation->call.returned = invocation->call.is_implied = false;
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

void invocation_send_entry(struct invocation *invocation, uint64_t site) {
    struct call *call = &invocation->call;
    struct record_entry entry = {.function = call->function->id,
                                 .is_implied = call->is_implied,
                                 .thread = thread.number,
                                 .site = site};
    entry.start = call->start = clock_now();
    call->id = channel_send_entry(&entry, call->inputs, call->function->count);
}

void invocation_send_exit(struct invocation *invocation) {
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

bool invocation_begin_pseudo(struct invocation *invocation, enum api_id id, const struct value *inputs) {
    if (layer.phase != PHASE_RECORDING)
        return false;
    invocation_start(invocation, &api_functions[id]);
    memcpy(invocation->call.inputs, inputs, api_functions[id].count * sizeof *inputs);
    invocation_send_entry(invocation, 0);
    return true;
}

void invocation_end_pseudo(struct invocation *invocation) {
    invocation->call.end = clock_now();
    invocation_send_exit(invocation);
}
