#include "viewer/export/c/calls.h"

#include "core/print.h"

static const uint64_t ONE = 1;

void calls_become(struct statement *statement, enum api_id id) {
    const struct call old = statement->call;
    const struct api_function *function = statement->call.function = &api_functions[id];
    for (int i = 0; i < function->count; i++) {
        const struct api_parameter *parameter = &function->parameters[i];
        struct value *input = &statement->call.inputs[i];
        *input = VALUE_OF_NULL;
        for (int j = 0; j < old.function->count; j++)
            if (parameter->role ? parameter->role == old.function->parameters[j].role
                                : !strcmp(parameter->name, old.function->parameters[j].name))
                *input = old.inputs[j];
        if (parameter->role == ROLE_WAIT_LIST)
            input[-1] = value_number(value_items(input));
    }
}

/* Gives the argument for a command's event. Returns the variable for the program's own, if it has one. */
static const struct variable *ask_for_event(struct script *script, struct statement *statement,
                                            struct buffer *text) {
    struct call *call = &statement->call;
    bool deferred = call_number(call, ROLE_BLOCKING) && order_defers(script);
    const struct variable *event =
        call_has(call, ROLE_EVENT) ? script_declare(script, OBJECT_EVENT, call->id) : NULL;
    if (deferred)
        *calls_input(statement, ROLE_BLOCKING) = value_number(CL_FALSE);
    /* The host may look at fine-grained memory after any command. */
    if ((statement->tracked |= deferred || script->fine_grained)) {
        buffer_printf(text, "track(%" PRIu64 ", %s)", call->id, statement->frees_host ? "host" : "NULL");
        order_track(script, deferred);
    } else if (event) {
        buffer_printf(text, "&%s", event->name);
    }
    statement->given[ROLE_EVENT] = text->data;
    return event;
}

void calls_regular(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct api_function *function = call->function;
    struct buffer event_text = {0}, text = {0}, comment = {0};
    const struct variable *event =
        function->positions[ROLE_EVENT] ? ask_for_event(script, statement, &event_text) : NULL;
    arguments_call(script, statement, &text);
    if (statement->note)
        buffer_printf(&comment, " /* %s */", statement->note);
    else if (!call->returned || (function->flags & API_COMMAND))
        buffer_printf(&comment, " /* call %" PRIu64 "%s */", call->id,
                      call->returned ? "" : " never returned");

    if (function->returns == RETURNS_STATUS) {
        script_line(script, "CHECK(%s);%s", text.data, buffer_text(&comment));
    } else if (function->returns == RETURNS_NOTHING) {
        script_line(script, "%s;%s", text.data, buffer_text(&comment));
    } else {
        enum api_object type = function->operation == OP_ALLOCATE ? OBJECT_MEMORY : function->result;
        uint64_t id = type ? call_result(call) : call->id;
        struct variable *made = type == OBJECT_MEMORY ? script_find(script, type, id) : NULL;
        script_line(script, "%s = %s;%s", (made ? made : script_declare(script, type, id))->name, text.data,
                    buffer_text(&comment));
    }
    if (function->positions[ROLE_ERRCODE])
        script_line(script, "CHECK_STATUS();");
    if (event && statement->tracked)
        script_line(script, "%s = tracked_event();", event->name);
    buffer_free(&event_text);
    buffer_free(&text);
    buffer_free(&comment);
}

static void left_out(struct script *script, struct statement *statement) {
    (void)script, (void)statement;
}

static void count_reference(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    enum api_object type = call->function->parameters[0].object;
    struct variable *variable = script_find(script, type, value_as_number(&call->inputs[0]));
    bool retains = call->function->operation == OP_RETAIN;
    /* A callback may use an event after its release. */
    if (!variable || (!variable->references && (!retains || type == OBJECT_EVENT)))
        return;
    if (retains ? variable->references++ : --variable->references)
        return;
    if (type == OBJECT_QUEUE && !retains) {
        const struct queue *queue = objects_queue(script_objects(script), value_as_number(&call->inputs[0]));
        if (queue && !(queue->properties & CL_QUEUE_ON_DEVICE))
            script_line(script, "CHECK(%s(%s));", script->unset_user_events ? "clFlush" : "clFinish",
                        variable->name);
    }
    calls_regular(script, statement);
}

static void partition(struct script *script, struct statement *statement) {
    if (value_items(&statement->call.outputs[OUTPUT_CREATED]))
        script_line(script, "/* Call %" PRIu64 " made sub-devices. The whole device stands in for each. */",
                    statement->call.id);
}

static void create_context(struct script *script, struct statement *statement) {
    calls_become(statement, API_clCreateContext);
    *calls_input(statement, ROLE_PROPERTIES) = VALUE_OF_NULL;
    calls_input(statement, ROLE_DEVICES)[-1] = value_number(1);
    statement->given[ROLE_DEVICES] = "&device";
    calls_regular(script, statement);
}

static void create_queue(struct script *script, struct statement *statement) {
    uint64_t properties = call_queue_properties(&statement->call);
    struct buffer flags = {0};
    if (!(properties & CL_QUEUE_ON_DEVICE)) {
        calls_become(statement, API_clCreateCommandQueue);
        buffer_puts(&flags, "supported(");
        print_bits(&flags, api_bits_cl_command_queue_properties, properties);
        buffer_puts(&flags, ")");
        statement->given[ROLE_FLAGS] = properties ? flags.data : "0";
    }
    calls_regular(script, statement);
    buffer_free(&flags);
}

static void create_sampler(struct script *script, struct statement *statement) {
    static const uint64_t KEYS[][2] = {{CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE},
                                       {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP},
                                       {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST}};
    const struct value *properties = call_input(&statement->call, ROLE_PROPERTIES);
    struct statement plain = *statement;
    size_t known = 0;
    calls_become(&plain, API_clCreateSampler);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        plain.call.inputs[i + 1] = value_number(KEYS[i][1]);
        known += value_property(properties, KEYS[i][0], &plain.call.inputs[i + 1].number);
    }
    calls_regular(script, known == value_items(properties) / 2 ? &plain : statement);
}

static void set_argument(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct kernel *kernel = objects_kernel(script_objects(script), call_number(call, ROLE_KERNEL));
    uint64_t index = call_number(call, ROLE_INDEX);
    struct buffer name = {0};
    if (kernel && index < kernel->count && kernel->arguments[index].name)
        folder_word(&name, kernel->arguments[index].name);
    if (value_items(call_input(call, ROLE_VALUE)))
        statement->given[ROLE_SIZE] =
            value_item(call_input(call, ROLE_VALUE), 0) == OBJECT_MEMORY ? "sizeof(cl_mem)" : NULL;
    statement->note = name.data;
    calls_regular(script, statement);
    buffer_free(&name);
}

/* Some drivers end the process when these functions of OpenCL 1.0 are called. */
static void modernize(struct script *script, struct statement *statement) {
    enum api_id id = statement->call.function->id;
    calls_become(statement, id == API_clEnqueueTask     ? API_clEnqueueNDRangeKernel
                            : id == API_clEnqueueMarker ? API_clEnqueueMarkerWithWaitList
                                                        : API_clEnqueueBarrierWithWaitList);
    if (id == API_clEnqueueTask) {
        calls_input(statement, ROLE_GLOBAL_OFFSET)[-1] = value_number(1);
        *calls_input(statement, ROLE_GLOBAL_SIZE) = value_list(&ONE, 1);
        *calls_input(statement, ROLE_LOCAL_SIZE) = value_list(&ONE, 1);
    }
    (id == API_clEnqueueTask ? checks_launch : calls_regular)(script, statement);
}

static void mark(struct script *script, struct statement *statement) {
    const struct value *name = call_input(&statement->call, ROLE_NAME);
    struct buffer text = {0};
    script_literal(&text, name->bytes, value_size(name));
    script_line(script, "/* Mark %s */", buffer_text(&text));
    buffer_free(&text);
}

static emitter *const BY_FUNCTION[API_COUNT] = {
    [API_clCreateSubDevices] = partition,
    [API_clCreateSubDevicesEXT] = partition,
    [API_clCreateSamplerWithProperties] = create_sampler,
    [API_clCreateProgramWithSource] = programs_source,
    [API_clCreateProgramWithBinary] = programs_binary,
    [API_clCreateProgramWithIL] = programs_il,
    [API_clCreateProgramWithILKHR] = programs_il,
    [API_clCreateKernelsInProgram] = programs_kernels,
    [API_clFinish] = order_finish,
    [API_clWaitForEvents] = order_events,
    [API_clCreateUserEvent] = order_user_event,
    [API_clSetUserEventStatus] = order_user_event,
    [API_clSetEventCallback] = order_callback,
    [API_callback] = order_told,
    [API_completed] = order_told,
    [API_clEnqueueTask] = modernize,
    [API_clEnqueueMarker] = modernize,
    [API_clEnqueueBarrier] = modernize,
    [API_clEnqueueWaitForEvents] = modernize,
    [API_cltape_mark] = mark,
    /* These change no result. */
    [API_clSetCommandQueueProperty] = left_out,
    [API_clSetContextDestructorCallback] = left_out,
    [API_clSetMemObjectDestructorCallback] = left_out,
    [API_clSetProgramReleaseCallback] = left_out,
    [API_clUnloadCompiler] = left_out,
    [API_clUnloadPlatformCompiler] = left_out,
    [API_unknown_extension] = left_out,
};

static emitter *const BY_RESULT[OBJECT_COUNT] = {
    [OBJECT_CONTEXT] = create_context, [OBJECT_QUEUE] = create_queue, [OBJECT_MEMORY] = transfers_create};

static emitter *const BY_OPERATION[OP_COUNT] = {
    [OP_OTHER] = calls_regular,    [OP_QUERY] = order_query,         [OP_CREATE] = calls_regular,
    [OP_RETAIN] = count_reference, [OP_RELEASE] = count_reference,   [OP_BUILD] = programs_compile,
    [OP_FILL] = calls_regular,     [OP_SET_ARGUMENT] = set_argument, [OP_ALLOCATE] = transfers_allocate,
    [OP_FREE] = transfers_free,    [OP_COPY] = transfers_move,       [OP_MAP] = transfers_open_map,
    [OP_LAUNCH] = checks_launch,   [OP_UNMAP] = transfers_close_map,
};

/* A call that failed changed nothing. A build and a wait that failed did their work. */
static bool had_effect(const struct call *call) {
    if (!call->returned)
        return call->function->operation != OP_CREATE && call->function->operation != OP_ALLOCATE;
    return call->status == CL_SUCCESS || call->function->operation == OP_QUERY ||
           (call->function->id == API_clBuildProgram && call->status == CL_BUILD_PROGRAM_FAILURE) ||
           (call->function->id == API_clCompileProgram && call->status == CL_COMPILE_PROGRAM_FAILURE) ||
           (call->function->id == API_clLinkProgram && call->status == CL_LINK_PROGRAM_FAILURE) ||
           (call->function->id == API_clWaitForEvents &&
            call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void calls_emit(struct script *script) {
    struct statement statement = {.call = script->writers.walk.call};
    const struct call *call = &statement.call;
    const struct api_function *function = call->function;
    emitter *special = BY_FUNCTION[function->id] ? BY_FUNCTION[function->id] : BY_RESULT[function->result];
    if (!had_effect(call)) {
        const char *status = api_constant_name(call->status);
        script_line(script, "/* Left out: call %" PRIu64 ", %s, which %s%s. */", call->id, function->name,
                    call->returned ? "failed with " : "never returned",
                    !call->returned ? ""
                    : status        ? status
                                    : "an unknown status");
    } else if (function->flags & (API_INTEROP | API_NATIVE)) {
        script_refuse(script, "it needs %s",
                      function->flags & API_NATIVE ? "the program's own code" : "a graphics API");
    } else {
        (special ? special : BY_OPERATION[function->operation])(script, &statement);
    }
}
