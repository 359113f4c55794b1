#include "core/api/call.h"

bool call_surely_blocks(const struct call *call) {
    enum api_id id = call->function->id;
    return call_number(call, ROLE_BLOCKING) && id != API_clEnqueueWriteBuffer &&
           id != API_clEnqueueWriteBufferRect && id != API_clEnqueueWriteImage;
}

uint64_t call_shows_ended(const struct call *call) {
    const struct value *answer = &call->outputs[OUTPUT_INFO];
    int64_t shown = 0;
    if (value_size(answer) == sizeof(cl_int) || value_size(answer) == sizeof shown)
        memcpy(&shown, answer->bytes, answer->count);
    bool ended = call->function->id == API_clGetEventProfilingInfo
                     ? (shown || !value_size(answer)) && !call_result(call)
                     : call->function->id == API_clGetEventInfo &&
                           call_number(call, ROLE_NAME) == CL_EVENT_COMMAND_EXECUTION_STATUS &&
                           value_size(answer) && (cl_int)shown <= CL_COMPLETE;
    return ended && call_succeeded(call) ? call_number(call, ROLE_SUBJECT) : 0;
}

void call_set(struct call *call, enum api_role role, struct value value) {
    int at = api_position(call->function, role), length_at = api_length_position(call->function, role);
    if (at < 0)
        return;
    call->inputs[at] = value;
    if (length_at >= 0 && (value.tag == VALUE_LIST || call->function->parameters[at].kind == KIND_HANDLES))
        call->inputs[length_at] = value_number(value_items(&value));
}

void call_become(struct call *call, enum api_id id) {
    const struct call old = *call;
    call->function = &api_functions[id];
    for (int i = 0; i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        call->inputs[i] = VALUE_OF_NULL;
        for (int j = 0; j < old.function->count; j++)
            if (parameter->role ? parameter->role == old.function->parameters[j].role
                                : !strcmp(parameter->name, old.function->parameters[j].name))
                call->inputs[i] = old.inputs[j];
    }
    call_set(call, ROLE_WAIT_LIST, *call_input(&old, ROLE_WAIT_LIST));
}

bool call_keep(struct kept_call *kept, const struct call *call) {
    *kept = (struct kept_call){.call = *call};
    memset(kept->call.outputs, 0, sizeof kept->call.outputs);
    kept->call.outputs[OUTPUT_RESULT] = value_id(call_result(call));
    values_encode(&kept->encoded, call->inputs, call->function->count);
    return !kept->encoded.failed && values_decode(kept->encoded.data, kept->encoded.size, kept->call.inputs,
                                                  call->function->count, &kept->lists);
}

void call_free_kept(struct kept_call *kept) {
    buffer_free(&kept->encoded);
    buffer_free(&kept->lists);
}

static void add_name(struct buffer *out, enum api_object type, uint64_t id) {
    if (id && id != ID_UNKNOWN && type < OBJECT_COUNT)
        buffer_append(out, &(struct object_name){type, id}, sizeof(struct object_name));
}

void call_named_objects(const struct call *call, struct buffer *out) {
    for (int i = 0; i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        const struct value *value = &call->inputs[i];
        enum api_kind kind = parameter->kind;
        bool has_pointers = kind == KIND_POINTER || kind == KIND_POINTERS || kind == KIND_EXEC_INFO;
        if (kind == KIND_HANDLE)
            add_name(out, parameter->object, value_as_number(value));
        else if (kind == KIND_ARGUMENT)
            add_name(out, value_item(value, 0), value_item(value, 1));
        else if (kind == KIND_IMAGE_DESC)
            add_name(out, OBJECT_MEMORY, value_item(value, DESC_MEMORY));
        for (size_t at = 0; (has_pointers || kind == KIND_HANDLES) && at < value_items(value);
             at += 1 + has_pointers)
            add_name(out, has_pointers ? OBJECT_MEMORY : parameter->object, value->list[at]);
    }
}
